//! The console without a browser, and the metrics.

use crate::rig::*;

on_both!(text_from_a_delivery_stays_text_on_every_page);

#[test]
fn signing_in_sets_a_cookie_that_other_sites_cannot_use() {
    let service = Service::new(Db::Sqlite).started();
    let post = |path: &str, headers: &[(&str, &str)], form: &str| {
        request(
            service.admin_port,
            "POST",
            path,
            &[headers, &[FORM]].concat(),
            form.as_bytes(),
        )
        .unwrap()
    };
    let page = request(
        service.admin_port,
        "GET",
        "/",
        &[("authorization", &format!("Bearer {APP_TOKEN}"))],
        b"",
    )
    .unwrap();
    assert_eq!(
        [
            page.status(),
            post("/sign-in", &[], &format!("token={APP_TOKEN}")).status()
        ],
        [401, 401]
    );
    assert_has(
        &page.headers["content-security-policy"],
        "default-src 'none'",
    );
    let signed_in = post(
        "/sign-in",
        &[],
        &format!("token={ADMIN_TOKEN}&next=//elsewhere.example"),
    );
    assert_eq!(
        (signed_in.status(), &*signed_in.headers["location"]),
        (303, "/")
    );
    ["HttpOnly", "SameSite=Lax", "Max-Age=43200"]
        .iter()
        .for_each(|part| assert_has(&signed_in.headers["set-cookie"], part));
    let cookie = (
        "cookie",
        signed_in.headers["set-cookie"].split(';').next().unwrap(),
    );
    let visit = |instance: &Service, path| {
        request(instance.admin_port, "GET", path, &[cookie], b"").unwrap()
    };
    assert_has(&visit(&service, "/").text(), "No webhook has arrived yet");
    assert_eq!(visit(&service, "/v1/status").status(), 401);

    service.deliver(&[deposit("D", 1, "deposit_review_required")]);
    let queue = visit(&service, "/attention").text();
    let token = queue
        .split("name=\"form_token\" value=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let dismiss = |site, token| {
        post(
            "/customer-deposits/D/dismiss",
            &[cookie, ("sec-fetch-site", site)],
            &format!("reason=review_required&form_token={token}"),
        )
        .status()
    };
    assert_eq!(
        [
            dismiss("same-origin", ""),
            dismiss("same-site", token),
            dismiss("same-origin", token)
        ],
        [403, 403, 303]
    );
    assert_has(
        &visit(&service, "/attention").text(),
        "Nothing needs attention",
    );
}

fn text_from_a_delivery_stays_text_on_every_page(db: Db) {
    let app = Peer::new(|_, _| status(500));
    let service = Service::new(db).pushing_to(&app).started();
    let (markup, in_url) = ("\"><img src=x>", "%22%3E%3Cimg%20src%3Dx%3E");
    let labels = json!({ "token": markup, "network": markup, "reference": markup, "status": markup, "outstandingAmount": "1", markup: markup });
    service.deliver(&[
        payment(markup, 1, "funded")
            .with_data(labels)
            .with(json!({ "id": markup })),
        event(markup, 2, json!({ "txId": markup })),
    ]);
    service.post_signed(markup.as_bytes(), &signature(b"", SECRET, 0));
    service.call(
        "POST",
        &format!("/v1/payments/{in_url}/dismiss"),
        &json!({ "reason": "held_event", "note": markup }).to_string(),
    );
    let resource = format!("/payments/{in_url}");
    for path in [
        "/",
        "/attention",
        "/payments",
        &resource,
        "/events?status=held",
        "/pushes",
        "/report",
        "/books",
        "/books/entries",
        "/audit",
        &format!("/search?q={in_url}x"),
        &format!("/payments?funding={in_url}"),
    ] {
        let page = service.call("GET", path, "").text();
        assert!(
            page.contains("&#60;img src=x&#62;") && !page.contains("<img src=x"),
            "{path}: {page}"
        );
    }
    let quarantined = service.all("/v1/quarantine")[0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_has(&service.call("GET", "/quarantine", "").text(), &quarantined);
    for path in [
        format!("/events/{in_url}/body"),
        format!("/quarantine/{quarantined}/body"),
    ] {
        let raw = service.call("GET", &path, "");
        assert_eq!(
            [
                &raw.headers["content-type"],
                &raw.headers["x-content-type-options"]
            ],
            ["text/plain; charset=utf-8", "nosniff"]
        );
    }
    [
        "with a wrong signature",
        "The receiver cannot ask Relay",
        "Unreadable webhooks: 1",
    ]
    .iter()
    .for_each(|banner| assert_has(&service.call("GET", "/", "").text(), banner));
}

#[test]
fn metrics_count_what_happened_and_have_every_series_that_the_alerts_use() {
    let (api, app) = (
        Peer::new(|_, _| ok(payment_data("PMI-1", "settled"))),
        Peer::new(|_, _| ok("")),
    );
    let service = Service::new(Db::Sqlite)
        .fetching_from(&api)
        .pushing_to(&app)
        .started();
    let sent = payment("PMI-1", 1, "funded");
    service.deliver(&[
        sent.clone(),
        sent,
        deposit("D", 1, "deposit_review_required"),
    ]);
    service.post_signed(b"{}", &signature(b"", SECRET, 0));
    service.reconcile("PMI-1");
    let metrics = || {
        request(service.admin_port, "GET", "/metrics", &[], b"")
            .unwrap()
            .text()
    };
    for line in [
        r#"deliveries_total{outcome="stored"} 2"#,
        r#"deliveries_total{outcome="repeated"} 1"#,
        "acknowledgement_seconds_count 3",
        r#"fetches_total{outcome="merged"} 1"#,
        "facts_revealed_by_fetch_total 1",
        r#"pushes_total{outcome="delivered"} 3"#,
        r#"attention_resources{reason="review_required"} 1"#,
        r#"quarantined_deliveries{cause="no_secret_matches"} 1"#,
    ] {
        eventually(Some(line), || {
            metrics()
                .contains(&format!("relay_receiver_{line}\n"))
                .then_some(line)
        });
    }
    let alerts = std::fs::read_to_string("deploy/alerts.yml").unwrap();
    for line in metrics()
        .lines()
        .filter(|line| line.starts_with("relay_receiver_attention_resources"))
    {
        assert_has(&alerts, line.split('"').nth(1).unwrap());
    }
    for name in alerts
        .split(|c: char| !c.is_ascii_lowercase() && c != '_')
        .filter(|word| word.starts_with("relay_receiver_"))
    {
        assert!(
            metrics()
                .lines()
                .any(|line| line.split([' ', '{']).next() == Some(name)),
            "{name}"
        );
    }
}
