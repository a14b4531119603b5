//! What a scenario makes happen at set times.

use orrery_model::{ConfigError, Name, Seconds, within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::MAX_CREDITS;

pub(crate) const MAX_CUES: usize = 100_000;

/// A line of the timeline. It has one of the keys from `set` on.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    pub at: Seconds,
    pub every: Option<Seconds>,
    /// The last time that it may repeat, or the end of a blockade.
    pub until: Option<Seconds>,
    /// Where the fleet's ships are, if not where they were last sent.
    #[serde(rename = "in")]
    pub system: Option<Name>,

    pub set: Option<String>,
    /// Each of these names a fleet.
    pub dock: Option<Name>,
    pub undock: Option<Name>,
    pub mine: Option<Name>,
    pub cancel: Option<Name>,
    pub buy: Option<Deal>,
    pub sell: Option<Deal>,
    pub travel: Option<Trip>,
    pub reroute: Option<Trip>,
    pub top_up: Option<TopUp>,
    pub choose: Option<Choice>,
    pub blockade: Option<Closure>,
    pub outage: Option<Seconds>,
    /// A command as a client would send it: a backend's, or with `player` that pilot's.
    #[serde(default)]
    pub command: Option<Value>,
    #[serde(default)]
    pub player: Option<Name>,
    /// A name for the id in the command's result. Later commands write it as `"$name"`.
    #[serde(default)]
    pub name: Option<Name>,
    /// The reason for which the command is expected to be refused.
    #[serde(default)]
    pub refused: Option<Name>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deal {
    pub fleet: Name,
    pub good: Name,
    /// For each ship, as are the credits that it is granted to buy with.
    pub units: u64,
    #[serde(default)]
    pub credits: u64,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trip {
    pub fleet: Name,
    pub to: Name,
    #[serde(default)]
    pub purse: u64,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopUp {
    pub fleet: Name,
    pub credits: u64,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub fleet: Name,
    pub choice: Name,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Closure {
    pub system: Name,
    pub by: Name,
}

/// What one line of the timeline does.
#[derive(Clone, Copy)]
pub(crate) enum TimelineAction<'a> {
    Set(&'a str),
    Order(&'a Name, FleetOrder<'a>),
    Blockade,
    Outage(Seconds),
    Command(&'a Value),
}

/// What a fleet is told.
#[derive(Clone, Copy)]
pub(crate) enum FleetOrder<'a> {
    Dock,
    Undock,
    Mine,
    Buy(&'a Deal),
    Sell(&'a Deal),
    Travel(&'a Trip),
    Cancel,
    Reroute(&'a Name),
    TopUp(u64),
    Choose(&'a Name),
}

impl Cue {
    /// Every action that a cue could have, each with its key. A valid cue has exactly one.
    fn possible_actions(&self) -> [(&'static str, Option<TimelineAction<'_>>); 14] {
        use FleetOrder::*;
        [
            ("set", self.set.as_deref().map(TimelineAction::Set)),
            ("dock", self.dock.as_ref().map(|it| TimelineAction::Order(it, Dock))),
            ("undock", self.undock.as_ref().map(|it| TimelineAction::Order(it, Undock))),
            ("mine", self.mine.as_ref().map(|it| TimelineAction::Order(it, Mine))),
            ("buy", self.buy.as_ref().map(|it| TimelineAction::Order(&it.fleet, Buy(it)))),
            ("sell", self.sell.as_ref().map(|it| TimelineAction::Order(&it.fleet, Sell(it)))),
            ("travel", self.travel.as_ref().map(|it| TimelineAction::Order(&it.fleet, Travel(it)))),
            ("cancel", self.cancel.as_ref().map(|it| TimelineAction::Order(it, Cancel))),
            (
                "reroute",
                self.reroute.as_ref().map(|it| TimelineAction::Order(&it.fleet, Reroute(&it.to))),
            ),
            (
                "top_up",
                self.top_up.as_ref().map(|it| TimelineAction::Order(&it.fleet, TopUp(it.credits))),
            ),
            (
                "choose",
                self.choose.as_ref().map(|it| TimelineAction::Order(&it.fleet, Choose(&it.choice))),
            ),
            ("blockade", self.blockade.as_ref().map(|_| TimelineAction::Blockade)),
            ("outage", self.outage.map(TimelineAction::Outage)),
            ("command", self.command.as_ref().map(TimelineAction::Command)),
        ]
    }

    /// The cue's action, with its key. The cue must have been checked.
    pub(crate) fn action(&self) -> (&'static str, TimelineAction<'_>) {
        self.possible_actions()
            .into_iter()
            .find_map(|(key, action)| Some((key, action?)))
            .expect("it was checked")
    }

    /// The key of the cue's action, such as `dock`.
    pub fn kind(&self) -> &'static str {
        self.action().0
    }

    /// Checks all of the cue except the names in it.
    pub(crate) fn check(&self, key: &str) -> Result<(), ConfigError> {
        if self.possible_actions().iter().filter(|it| it.1.is_some()).count() != 1 {
            let fix =
                format!("give it one of: {}", self.possible_actions().map(|it| it.0).join(", "));
            return Err(ConfigError::new(key, "a line of the timeline does just one thing", fix));
        }
        let (kind, action) = self.action();
        let misplaced = |field: &str| {
            Err(ConfigError::new(
                format!("{key}.{field}"),
                format!("`{field}` has no meaning for this `{kind}`"),
                "remove it",
            ))
        };
        let is_blockade = matches!(action, TimelineAction::Blockade);
        if self.every.is_some() && (is_blockade || matches!(action, TimelineAction::Outage(_))) {
            return misplaced("every");
        }
        if self.until.is_some() && self.every.is_none() && !is_blockade {
            return misplaced("until");
        }
        if self.system.is_some() && !matches!(action, TimelineAction::Order(..)) {
            return misplaced("in");
        }
        let of_commands =
            [("player", &self.player), ("name", &self.name), ("refused", &self.refused)];
        if let Some((field, _)) =
            of_commands.iter().find(|it| it.1.is_some() && self.command.is_none())
        {
            return misplaced(field);
        }
        if self.reroute.as_ref().is_some_and(|it| it.purse > 0) {
            return misplaced("reroute.purse");
        }
        if self.until.is_some_and(|until| until <= self.at) {
            return Err(ConfigError::new(
                format!("{key}.until"),
                "it ends before it begins",
                format!("make it later than {}", self.at),
            ));
        }
        if let TimelineAction::Order(
            _,
            FleetOrder::Buy(Deal { credits, .. }) | FleetOrder::Travel(Trip { purse: credits, .. }),
        ) = action
        {
            within(format!("{key}.{kind}"), *credits, u64::from(kind == "buy")..=MAX_CREDITS)
                .map_err(|it| ConfigError {
                    problem: format!("the `{kind}` has {credits} credits"),
                    ..it
                })?;
        }
        within(
            format!("{key}.top_up.credits"),
            self.top_up.as_ref().map_or(0, |it| it.credits),
            0..=MAX_CREDITS,
        )
    }
}
