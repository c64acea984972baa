//! Writes the report for `replay --junit`.

use std::path::Path;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::check::Checked;

/// Replaces U+FFFE and U+FFFF, which XML cannot represent. quick-junit removes only control characters.
fn xml_text(text: &str) -> String {
    text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

pub(super) fn write(path: &Path, results: &[Checked]) -> Result<()> {
    let mut suite = TestSuite::new("replay");
    for checked in results {
        let mut status = if checked.passed {
            TestCaseStatus::success()
        } else {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        };
        if let Some(failure) = checked.failure().as_deref().map(xml_text) {
            status
                .set_message(failure.trim().lines().next().unwrap_or_default())
                .set_description(failure.trim());
        }
        let mut case = TestCase::new(xml_text(&checked.scenario), status);
        case.set_classname("replay").set_time(checked.took);
        suite.add_test_case(case);
    }
    let mut report = Report::new("relay-receiver");
    report.add_test_suite(suite);
    path.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(std::fs::write(path, report.to_string()?)?)
}
