use orrery_arena::{SprtResult, Standings};
use serde_json::json;

use crate::error::CliError;
use crate::output::{self, OutputFile};

/// A failed match is an error, once the rest have been shown.
pub(super) fn show(
    standings: &Standings,
    report: Option<OutputFile>,
    as_json: bool,
) -> Result<(), CliError> {
    output::result(if as_json { json!(standings).to_string() } else { table(standings) })?;
    if standings.unmirrored > 0 {
        let count = matches(standings.unmirrored);
        output::remark(format_args!(
            "warning: {count} were played from one side only, which may skew the ratings"
        ));
    }
    report.map(|file| file.write(&standings.to_page())).transpose()?;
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

fn matches(count: usize) -> String {
    format!("{} match{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "es" })
}

fn table(standings: &Standings) -> String {
    let mut rows = vec![["", "Elo", "95%", "won", "drawn", "lost"].map(String::from).to_vec()];
    for it in &standings.ratings {
        let (elo, margin) = it.rating.map_or(("-".into(), "-".into()), |it| {
            (format!("{:+}", it.elo.round() as i64), format!("±{:.0}", it.margin))
        });
        let counts = [it.wins, it.draws, it.losses].map(|it| it.to_string());
        rows.push([it.name.clone(), elo, margin].into_iter().chain(counts).collect());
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
