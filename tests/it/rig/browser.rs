//! The console over plain HTTP, as far as that needs no real browser.

use super::*;

pub const OPERATOR_TOKEN: &str = "operator-token-0123456789abcdef";
pub const VIEWER_TOKEN: &str = "viewer-token-0123456789abcdef01";
pub const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

/// A page as it is read: no tags, and single spaces.
pub fn words_of(html: &str) -> String {
    let main = html.split_once("<main").map_or(html, |(_, main)| main);
    let text: String = main
        .split('<')
        .filter_map(|part| Some(part.split_once('>')?.1))
        .collect();
    text.replace("&#39;", "'")
        .replace("&#34;", "\"")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each value of an attribute, such as `href`, or of a hidden field, such as `name="next" value`.
pub fn values_of(html: &str, attribute: &str) -> Vec<String> {
    html.split(&format!(" {attribute}=\""))
        .skip(1)
        .map(|rest| {
            rest.split('"')
                .next()
                .unwrap()
                .replace("&#38;", "&")
                .replace("&amp;", "&")
        })
        .collect()
}

impl Service {
    pub fn with_people(self) -> Self {
        self.with(
            "RECEIVER_OPERATORS",
            format!("finance:operator:{OPERATOR_TOKEN}, support:viewer:{VIEWER_TOKEN}"),
        )
    }

    /// A body that is no JSON goes as a form.
    pub fn call_as(&self, token: &str, method: &str, path: &str, body: &str) -> Message {
        let headers = [
            ("authorization", &*format!("Bearer {token}")),
            ("accept", "text/html"),
            FORM,
        ];
        request(
            self.admin_port,
            method,
            path,
            &headers[..if body.starts_with('{') { 2 } else { 3 }],
            body.as_bytes(),
        )
        .unwrap()
    }

    pub fn html(&self, path: &str) -> String {
        self.call_as(ADMIN_TOKEN, "GET", path, "").text()
    }

    pub fn page(&self, path: &str) -> String {
        words_of(&self.html(path))
    }

    pub fn submit(&self, path: &str, form: &str) -> Message {
        self.call_as(ADMIN_TOKEN, "POST", path, form)
    }

    /// Gives the cookie.
    pub fn sign_in(&self, token: &str) -> String {
        let reply = request(
            self.admin_port,
            "POST",
            "/sign-in",
            &[FORM],
            format!("token={token}").as_bytes(),
        )
        .unwrap();
        reply.headers["set-cookie"]
            .split(';')
            .next()
            .unwrap()
            .to_owned()
    }

    pub fn visit(&self, cookie: &str, method: &str, path: &str, form: &str) -> Message {
        request(
            self.admin_port,
            method,
            path,
            &[("cookie", cookie), ("accept", "text/html"), FORM],
            form.as_bytes(),
        )
        .unwrap()
    }
}
