//! The race as a bar chart.

use crate::contestant::Contestant;

pub fn draw(rates: &[(Contestant, f64)]) -> String {
    let highest = rates.iter().map(|(_, rate)| *rate).fold(1.0, f64::max);
    let bars = rates.iter().enumerate().map(|(index, (contestant, rate))| {
        let (top, width) = (48 + 36 * index, (rate / highest * 400.0).round());
        let colour = if matches!(contestant, Contestant::Receiver(_)) {
            "#2557d6"
        } else {
            "#98a2b3"
        };
        let (name, baseline, end) = (contestant.name(), top + 17, width + 228.0);
        format!(
            r#"<text x="210" y="{baseline}" text-anchor="end">{name}</text>
<rect x="220" y="{top}" width="{width}" height="24" rx="3" fill="{colour}"/>
<text x="{end}" y="{baseline}">{rate:.0}</text>
"#
        )
    });
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" width="700" font-family="sans-serif" font-size="14">
<rect width="700" height="{height}" fill="#fff"/>
<text x="220" y="30" font-weight="bold">Events a second, every commit synced</text>
{bars}</svg>
"##,
        height = 56 + 36 * rates.len(),
        bars = bars.collect::<String>()
    )
}
