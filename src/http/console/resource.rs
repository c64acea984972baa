//! One resource.

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;

use super::page::{Done, Frame, Rendered, attachment, render};
use super::session::{Fields, Session};
use super::timeline::{self, Line};
use super::words;
use crate::export::scenario::{self, Selection};
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::Params;
use crate::json::Json;
use crate::projection::{Fact, Order, Resource};

#[derive(Template)]
#[template(config = "src/http/console/askama.toml", path = "resource.html")]
struct Shown {
    frame: Frame,
    resource: Resource,
    order: Option<Order>,
    lines: Vec<Line>,
    older: Option<String>,
    data: Option<String>,
    can_fetch: bool,
}

impl Shown {
    fn labels(&self) -> Vec<(&'static str, String)> {
        let Resource {
            status,
            reference,
            network,
            wallet_id,
            tx_hash,
            version,
            ..
        } = self.resource.clone();
        let version = version.map(|version| version.to_string());
        let all = [
            ("Reference", reference),
            ("Relay's status", status),
            ("Version", version),
            ("Network", network),
            ("Wallet", wallet_id),
            ("Transaction", tx_hash),
        ];
        all.into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    path: Path<Located>,
    request: HttpRequest,
) -> Rendered {
    let (frame, record) = (Frame::new(session, &request), path.record(&service).await?);
    let (lines, older) = timeline::of(&service, record.seq, &frame, &request).await?;
    let order = service
        .ledger
        .orders()
        .of_payment(record.seq)
        .await?
        .map(|record| record.order());
    let resource = record.resource();
    let data = resource
        .data
        .as_ref()
        .and_then(|data| serde_json::to_string_pretty(&Json::read(data).ok()?).ok());
    let can_fetch = service.settings.api.is_some();
    render(&Shown {
        lines,
        order,
        frame,
        resource,
        older,
        data,
        can_fetch,
    })
}

pub(super) async fn fetch(
    session: Session,
    service: Data<Service>,
    path: Path<Located>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    session.check(&request, form)?;
    let key = path.key()?;
    service
        .ledger
        .fetches()
        .request(std::slice::from_ref(&key), false)
        .await?;
    Ok(Done::Requested.back_to(&words::resource_link(key.kind, &key.id)))
}

pub(super) async fn fixture(
    _: Session,
    service: Data<Service>,
    path: Path<Located>,
    request: HttpRequest,
) -> Rendered {
    #[derive(serde::Deserialize)]
    struct Wanted {
        redact: Option<String>,
    }
    let (record, redact) = (
        path.record(&service).await?,
        Params::of_form(&request)
            .parse::<Wanted>()?
            .redact
            .is_some(),
    );
    let mut selection = Selection::default();
    selection.add_resource(&service.ledger, record.seq).await?;
    let name = if redact {
        record.key.kind.as_str()
    } else {
        &record.key.id
    };
    Ok(attachment(
        &format!("{name}.scenario.json"),
        "application/json",
        scenario::bundle(&service.ledger, &selection, redact).await?,
    ))
}
