//! Query parameters. Each error names the parameter.

use std::fmt::Display;
use std::str::FromStr;

use actix_web::HttpRequest;
use strum::VariantArray;

use super::problem::Problem;
use crate::json::excerpt;
use crate::ledger::Period;
use crate::projection::Kind;
use crate::store::PageRequest;
use crate::store::resources::Filter;

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;

/// Each parameter is taken out as it is read, and [`Params::finish`] refuses any that is left:
/// a misspelt filter must not quietly match everything.
pub(super) struct Params(Vec<(String, String)>);

impl Params {
    pub fn of(request: &HttpRequest) -> Self {
        Self(url::form_urlencoded::parse(request.query_string().as_bytes()).into_owned().collect())
    }

    /// As a form sends them: a field that was left empty is not there.
    pub fn of_form(request: &HttpRequest) -> Self {
        let filled = Self::of(request).0.into_iter().map(|(name, value)| (name, value.trim().to_owned()));
        Self(filled.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, Problem> {
        let mut values = self.0.extract_if(.., |(given, _)| given == name).map(|(_, value)| value);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Problem::bad_request(format!("{name} is given more than once"))),
        }
    }

    pub fn parsed<T, E: Display>(
        &mut self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Problem> {
        self.text(name)?
            .map(|text| parse(&text).map_err(|error| Problem::bad_request(format!("{name}: {error}"))))
            .transpose()
    }

    pub fn choice<T: FromStr + VariantArray + Display>(&mut self, name: &str) -> Result<Option<T>, Problem> {
        self.parsed(name, |text| one_of(text, ""))
    }

    /// A choice, or `word`, which gives `Some(None)`.
    fn choice_or<T: FromStr + VariantArray + Display>(
        &mut self,
        name: &str,
        word: &str,
    ) -> Result<Option<Option<T>>, Problem> {
        self.parsed(name, |text| if text == word { Ok(None) } else { one_of(text, &format!(", {word}")).map(Some) })
    }

    pub fn limit(&mut self) -> Result<usize, Problem> {
        let in_range = |text: &str| text.parse().ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
        Ok(self
            .parsed("limit", |text| in_range(text).ok_or(format!("must be a whole number from 1 to {MAX_LIMIT}")))?
            .unwrap_or(DEFAULT_LIMIT))
    }

    pub fn page(&mut self) -> Result<PageRequest, Problem> {
        let cursor = |text: &str| {
            text.parse().ok().filter(|after: &i64| *after >= 0).ok_or("is not the `next` of an earlier page")
        };
        Ok(PageRequest { after: self.parsed("after", cursor)?, ..PageRequest::first(self.limit()?) })
    }

    pub fn period(&mut self) -> Result<Period, Problem> {
        Period::new(self.parsed("from", str::parse)?, self.parsed("to", str::parse)?).map_err(Problem::bad_request)
    }

    pub fn filter(&mut self, kind: Kind) -> Result<Filter, Problem> {
        let period = self.period()?;
        Ok(Filter {
            kind: Some(kind),
            funding: self.choice_or("funding", "none")?,
            settlement: self.choice_or("settlement", "none")?,
            attention: self.choice_or("attention", "any")?,
            reference: self.text("reference")?,
            wallet_id: self.text("walletId")?,
            tx_hash: self.text("txHash")?,
            token: self.text("token")?,
            from: period.from.map(|from| from.0),
            to: period.to.map(|to| to.0),
            since: None,
        })
    }

    pub fn finish(self) -> Result<(), Problem> {
        self.0.first().map_or(Ok(()), |(name, _)| {
            Err(Problem::bad_request(format!("\"{}\" is no parameter of this route", excerpt(name))))
        })
    }
}

pub(super) fn one_of<T: FromStr + VariantArray + Display>(text: &str, more: &str) -> Result<T, String> {
    let choices = || T::VARIANTS.iter().map(T::to_string).collect::<Vec<_>>().join(", ");
    text.parse().map_err(|_| format!("\"{}\" is not one of {}{more}", excerpt(text), choices()))
}
