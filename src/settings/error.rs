//! The error for a missing or invalid setting.

/// A setting that is missing or wrong. Its message names the setting, and quotes no secret.
///
/// ```
/// let error = relay_receiver::Settings::from_variables([("RECEIVER_LISTEN", "nowhere")]).unwrap_err();
/// assert!(error.to_string().starts_with("RECEIVER_LISTEN: "));
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct SettingError {
    name: String,
    problem: String,
}

impl SettingError {
    pub(crate) fn new(name: &str, problem: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            problem: problem.into(),
        }
    }
}
