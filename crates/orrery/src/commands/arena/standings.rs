//! Prints the standings for `arena tournament` and `arena ratings`.

use orrery_arena::{Rating, SprtResult, Standings};
use serde_json::json;

use crate::error::CliError;
use crate::output::{self, OutputFile};

/// Prints the standings and writes the report. After that, it returns an error if any match failed.
pub(super) fn show(
    standings: &Standings,
    report: Option<OutputFile>,
    as_json: bool,
) -> Result<(), CliError> {
    output::result(if as_json { json!(standings).to_string() } else { table(standings) })?;
    if standings.unmirrored > 0 {
        let count = matches(standings.unmirrored);
        output::remark(format_args!(
            "warning: the ratings may be skewed by {count} played from one side only"
        ));
    }
    if let Some(file) = report {
        file.write(&standings.to_page())?;
    }
    let Some(first) = standings.failed.first() else { return Ok(()) };
    Err(CliError::Negative(format!(
        "{} failed, and count in no figure. The first was {} against {} on seed {} of {}, by {}",
        matches(standings.failed.len()),
        first.sides[0],
        first.sides[1],
        first.seed,
        first.scenario,
        first.result.why
    )))
}

/// Formats a number of matches. [`output::counted`] would get the plural wrong.
fn matches(count: usize) -> String {
    format!("{} match{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "es" })
}

pub(super) fn rating_cells(rating: Option<Rating>) -> [String; 2] {
    match rating {
        Some(rating) => {
            [format!("{:+}", rating.elo.round() as i64), format!("±{:.0}", rating.margin)]
        }
        None => ["-", "-"].map(String::from),
    }
}

fn table(standings: &Standings) -> String {
    let mut rows = vec![["", "Elo", "95%", "won", "drawn", "lost"].map(String::from).to_vec()];
    for standing in &standings.ratings {
        let mut row = vec![standing.name.clone()];
        row.extend(rating_cells(standing.rating));
        row.extend([standing.wins, standing.draws, standing.losses].map(|it| it.to_string()));
        rows.push(row);
    }
    let count = matches(standings.results.len());
    let scenarios = standings.scenarios.join(", ");
    let mut text = format!("{scenarios}: {count}\n\n{}", output::columns(&rows));
    if standings.is_padded {
        text += "\n\nSome never lost to the rest, so each pairing is rated with one draw more.";
    }
    if let Some(SprtResult { hypotheses, seeds, accepted, .. }) = &standings.sprt {
        let [low, high] = hypotheses.0;
        text += &match accepted {
            Some(lead) => format!(
                "\n\nSettled after {seeds} seeds: of {low} and {high}, the first brain's lead is nearer {lead}."
            ),
            None => format!(
                "\n\nNot settled after {seeds} seeds: the first brain's lead could be {low} or {high}."
            ),
        };
    }
    text
}
