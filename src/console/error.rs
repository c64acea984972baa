//! The errors that prevent a page from being shown.

use actix_web::ResponseError;
use actix_web::http::StatusCode;

use crate::http::problem::Problem;

/// Why someone has to sign in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SignIn {
    Needed,
    WrongToken,
    BadLink,
    /// The session ended before the form was submitted.
    Ended,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum PageError {
    #[error("sign in first")]
    SignIn(SignIn),
    #[error("{0}")]
    Problem(Problem),
}

impl<E: Into<Problem>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self::Problem(error.into())
    }
}

/// This sets only the status. `refusal.rs` renders the body.
impl ResponseError for PageError {
    fn status_code(&self) -> StatusCode {
        match self {
            Self::SignIn(_) => StatusCode::UNAUTHORIZED,
            Self::Problem(problem) => problem.status_code(),
        }
    }
}
