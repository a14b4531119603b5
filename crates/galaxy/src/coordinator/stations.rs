//! Founds stations, and gives them to their keepers.

use orrery_kernel::Id;
use orrery_model::{
    ChartUpdate, Event, FactionId, Mail, Name, StationId, StationSite, Takeover, TransferCause,
    Turn, ZoneId,
};

use super::{Coordinator, publish_with_event};
use crate::Settings;

impl Coordinator {
    /// Founds a station that is ready for business.
    pub(super) fn place_station(
        &mut self,
        zone: ZoneId,
        owner: FactionId,
        kind: Name,
        settings: &Settings,
        turn: &mut Turn,
    ) -> StationId {
        let site = StationSite::new(zone, owner, kind, settings.stations.security);
        self.found_station(StationSite { is_placed: true, ..site }, turn)
    }

    /// Founds a station in a system of its owner's, or settles a system that nobody owns.
    pub(super) fn found_station(&mut self, site: StationSite, turn: &mut Turn) -> StationId {
        let chart = turn.chart();
        match self.owner_of(site.zone, chart) {
            None => self.hand_over(site.zone, site.owner, Takeover::Settlement, turn),
            Some(_) => turn.send(site.zone.actor(), Mail::ChartChanged),
        }
        let station = StationId(self.growth.stations_published.max(chart.stations.len() as u32));
        self.growth.stations_published = station.0 + 1;
        let zone = chart.zone_name(site.zone);
        let event = Event::StationFounded {
            zone,
            faction: chart.faction_name(site.owner),
            station: site.kind.clone(),
        };
        publish_with_event(ChartUpdate::Station(site), Some(event), turn);
        station
    }

    /// Gives a station that is in the chart to a player, or back to its faction.
    pub(super) fn change_station_keeper(
        &mut self,
        station: StationId,
        keeper: Option<Id>,
        turn: &mut Turn,
    ) {
        let site = turn.chart().station(station);
        let cause = keeper.map_or(TransferCause::Taking, |_| TransferCause::Grant);
        self.set_station_keeper(station, site.zone, keeper, site.owner, cause, turn);
    }

    pub(super) fn release_stations_of(&mut self, player: Id, turn: &mut Turn) {
        let kept =
            self.growth.station_keepers.iter().filter(|(_, (_, keeper))| *keeper == Some(player));
        for station in Vec::from_iter(kept.map(|(&station, _)| station)) {
            if turn.chart().has_station(station) {
                self.change_station_keeper(station, None, turn);
            }
        }
    }

    /// Takes a zone's stations from their keepers, because the zone has gone to another faction.
    pub(super) fn release_stations(&mut self, zone: ZoneId, owner: FactionId, turn: &mut Turn) {
        let kept = self.growth.station_keepers.iter().filter(|(_, (place, _))| *place == zone);
        for station in Vec::from_iter(kept.map(|(&station, _)| station)) {
            self.set_station_keeper(station, zone, None, owner, TransferCause::Takeover, turn);
        }
    }

    pub(super) fn set_station_keeper(
        &mut self,
        station: StationId,
        zone: ZoneId,
        keeper: Option<Id>,
        owner: FactionId,
        cause: TransferCause,
        turn: &mut Turn,
    ) {
        let former =
            self.growth.station_keepers.insert(station, (zone, keeper)).and_then(|(_, it)| it);
        if former == keeper {
            return;
        }
        let chart = turn.chart();
        let government = Some(chart.government(owner));
        let event = Event::StationTransferred {
            giver: former.or(government),
            receiver: keeper.or(government),
            cause,
            station: station.0.to_string().into(),
            zone: chart.zone_name(zone),
        };
        publish_with_event(
            ChartUpdate::StationKeeper { station, player: keeper },
            Some(event),
            turn,
        );
    }
}
