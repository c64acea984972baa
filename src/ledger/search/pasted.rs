//! What a pasted text may stand for.

/// Of the words in a longer text, the longest are tried.
const MAX_WORDS: usize = 6;

fn is_wrapping(c: char) -> bool {
    c.is_whitespace() || "\"'`“”‘’\u{200B}\u{FEFF}".contains(c)
}

/// Without the spaces, quotes and punctuation that get pasted along.
pub(crate) fn bare(pasted: &str) -> &str {
    pasted.trim_matches(|c: char| is_wrapping(c) || "<>()[],;.#".contains(c))
}

/// What it is as a whole, the likeliest first.
pub(super) fn exact(pasted: &str) -> Vec<&str> {
    let mut texts = vec![pasted, pasted.trim(), pasted.trim_matches(is_wrapping)];
    texts.dedup();
    texts
}

/// The whole without its punctuation, and its words of `shortest` characters or more, each with and without a prefix.
pub(super) fn near(pasted: &str, shortest: usize) -> Vec<String> {
    let whole = bare(pasted);
    let words = whole
        .split(|c: char| is_wrapping(c) || "/?#&=:()[]{}<>,;|".contains(c))
        .map(bare);
    let mut words: Vec<&str> = words.filter(|word| word.len() >= shortest).collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let mut texts = vec![pasted.trim().to_owned(), format!("#{whole}")];
    for word in [whole].into_iter().chain(words.into_iter().take(MAX_WORDS)) {
        let digits = word
            .strip_prefix("0x")
            .or(word.strip_prefix("0X"))
            .unwrap_or(word);
        texts.push(word.to_owned());
        if digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            texts.extend([digits.to_owned(), format!("0x{digits}")]);
        }
    }
    texts.sort_unstable();
    texts.dedup();
    texts.retain(|text| crate::rules::Key::is_usable(text));
    texts
}
