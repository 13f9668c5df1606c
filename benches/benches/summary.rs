//! Turns the file of figures that `UAIX_FIGURES` names into a list, a table and a plot beside it.

use std::path::{Path, PathBuf};

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use uaix_benches::{Figure, Target};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MET: RGBColor = RGBColor(0x2b, 0x7b, 0xba);
const MISSED: RGBColor = RGBColor(0xd9, 0x5f, 0x02);
/// The plot ends at this many times a target.
const REACH: f64 = 2.5;

fn main() -> Result<()> {
    let Some(path) = std::env::var_os("UAIX_FIGURES").map(PathBuf::from) else {
        return Ok(());
    };
    // The arguments name the benchmarks that did not finish.
    for name in std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
    {
        let work = format!("The rest of the benchmark `{name}`");
        Figure::missing(work, Target::AtMost(0.0), "it failed").report();
    }
    let lines = std::fs::read_to_string(&path)?;
    let figures = lines
        .lines()
        .map(serde_json::from_str)
        .collect::<serde_json::Result<Vec<Figure>>>()?;
    std::fs::write(
        path.with_extension("json"),
        serde_json::to_string_pretty(&figures)? + "\n",
    )?;

    let mut table = String::from("| Work | Figure | Target | Behind it |\n|---|---|---|---|\n");
    for figure in &figures {
        let verdict = figure.verdict().replace("MISSED", "**missed**");
        table += &format!(
            "| {} | {} | {verdict} | {} |\n",
            figure.work,
            figure.shown(),
            figure.detail
        );
    }
    std::fs::write(path.with_extension("md"), table)?;
    plot(&figures, &path.with_extension("svg"))?;

    let count = |met| {
        figures
            .iter()
            .filter(|figure| figure.met == Some(met))
            .count()
    };
    println!(
        "{} targets are met, and {} missed.",
        count(true),
        count(false)
    );
    Ok(())
}

/// A bar for each figure that has a target: the share of its allowance that it uses.
fn plot(figures: &[Figure], path: &Path) -> Result<()> {
    let share = |figure: &Figure| {
        let share = figure.figure? / figure.target.filter(|target| *target > 0.0)?;
        Some(if figure.higher_is_better {
            share.recip()
        } else {
            share
        })
    };
    let bars: Vec<_> = figures
        .iter()
        .filter_map(|figure| Some((figure, share(figure)?)))
        .collect();
    let page = SVGBackend::new(path, (1000, 70 + 20 * bars.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let (left, x) = (470, |share: f64| 470 + (share.min(REACH) * 160.0) as i32);
    let text = |words: &str, at, side| {
        let style = TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center));
        page.draw_text(words, &style, at)
    };
    text(
        "Shorter is better. A bar that crosses the line misses its target.",
        (x(1.0), 20),
        HPos::Center,
    )?;
    for ((figure, share), y) in bars.iter().zip((55..).step_by(20)) {
        let colour = if figure.met == Some(true) {
            MET
        } else {
            MISSED
        };
        text(&figure.work, (left - 8, y), HPos::Right)?;
        page.draw(&Rectangle::new(
            [(left, y - 7), (x(*share), y + 7)],
            colour.filled(),
        ))?;
        text(&figure.shown(), (x(share.max(1.0)) + 8, y), HPos::Left)?;
    }
    page.draw(&PathElement::new(
        [(x(1.0), 38), (x(1.0), 50 + 20 * bars.len() as i32)],
        BLACK,
    ))?;
    Ok(page.present()?)
}
