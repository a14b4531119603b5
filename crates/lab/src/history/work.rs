//! Gathers the profit of each route, the factions' accounts, and why tasks failed, from a run's events.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use orrery_model::{Event, LedgerAccount, Name};
use serde_json::{Value, json};

use super::page::table;

#[derive(Default)]
pub(super) struct WorkHistory {
    /// The routes by their good, their origin and their destination.
    routes: BTreeMap<[Name; 3], RouteBooks>,
    /// How many tasks have failed, by their trade and their reason.
    failures: BTreeMap<[String; 2], u64>,
    /// What each faction's government, and its corporations, have gained by each account.
    accounts: BTreeMap<(Name, LedgerAccount), [i64; 2]>,
}

#[derive(Default)]
struct RouteBooks {
    loads: u64,
    losses: u64,
    profit: i64,
    subsidy: u64,
}

fn in_words(variant: &impl serde::Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().replace('_', " ")
}

impl WorkHistory {
    pub fn note(&mut self, event: &Event) {
        match event {
            Event::Hauled { good, origin, zone, profit, is_loss, subsidy, .. } => {
                let books = self.routes.entry([good, origin, zone].map(Name::clone)).or_default();
                books.loads += 1;
                books.losses += u64::from(*is_loss);
                books.profit += profit;
                books.subsidy += subsidy;
            }
            Event::TaskFailed { trade, reason, .. } => {
                *self.failures.entry([trade.to_string(), in_words(reason)]).or_default() += 1;
            }
            Event::Booked { faction, is_government, account, credits } => {
                self.accounts.entry((faction.clone(), *account)).or_default()
                    [usize::from(!is_government)] += credits;
            }
            _ => {}
        }
    }

    pub fn profit_table(&self) -> Value {
        let mut routes = Vec::from_iter(&self.routes);
        routes.sort_by_key(|(_, books)| Reverse(books.profit));
        let rows = routes.into_iter().map(|([good, from, to], books)| {
            json!([good, from, to, books.loads, books.losses, books.profit, books.subsidy])
        });
        let columns = ["good", "from", "to", "loads", "at a loss", "profit", "subsidy"];
        table("Profit by route", "After tax and tolls, the best first.", &columns, rows.collect())
    }

    pub fn accounts_table(&self) -> Value {
        let rows = self.accounts.iter().map(|((faction, account), [government, corporations])| {
            json!([faction, in_words(account), government, corporations])
        });
        let columns = ["faction", "account", "government", "corporations"];
        table("Accounts", "Credits gained, or else spent.", &columns, rows.collect())
    }

    pub fn failures_table(&self) -> Value {
        let mut failures = Vec::from_iter(&self.failures);
        failures.sort_by_key(|(_, tasks)| Reverse(*tasks));
        let rows =
            failures.into_iter().map(|([trade, reason], tasks)| json!([trade, reason, tasks]));
        table("Failed tasks", "The commonest first.", &["trade", "reason", "tasks"], rows.collect())
    }
}
