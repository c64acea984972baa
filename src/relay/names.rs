//! One name in a profile, or a list of them.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "OneOrMany")]
pub(crate) struct Names(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Names {
    fn from(written: OneOrMany) -> Self {
        let mut names = match written {
            OneOrMany::One(name) => vec![name],
            OneOrMany::Many(names) => names,
        };
        names.retain(|name| !name.is_empty());
        Self(names)
    }
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| known == name)
    }
}
