//! A program with a galaxy inside it: it serves one, makes a player, and flies that player's ship.
//!
//! cargo run --example embed

use std::error::Error;
use std::time::Duration;

use orrery::client::wire::{Command, Query, Role, Systems, Topic};
use orrery::client::{Change, Client, Hooks, Options, Phase, Pilot, PilotInput, Scene, Update};
use orrery::{Registry, Server};

const FRAME: Duration = Duration::from_millis(16);

/// What a real game would keep in its engine.
#[derive(Default)]
struct Game {
    sprites: usize,
    start: Option<[f32; 2]>,
    flown_m: f32,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let store = folder.path().join("galaxy.db").display().to_string();
    let server = Server::start(
        Registry::default(),
        ["frontier", "--listen", "127.0.0.1:0", "--store", &store],
    )?;
    let connect = |role, subject| {
        let token = server.token(role, subject, Duration::from_secs(3600));
        let options = Options::new([server.address()], token, "example");
        Client::connect(options.trust(server.certificate()).binary())
    };

    let backend = connect(Role::Operator, "backend").await?;
    let systems: Systems = backend.query(Query::Systems { from: None }).await?;
    let home = systems.systems.into_iter().find(|it| it.claim.owner.as_deref() == Some("Gilt"));
    let zone = home.ok_or("Gilt has no system")?.system.name;
    let player = String::from("ada");
    backend
        .send(Command::CreatePlayer { player: player.clone(), faction: "Gilt".into(), key: None })
        .await?;
    let spawn = Command::SpawnShip {
        zone,
        design: "fighter".into(),
        player: Some(player),
        faction: None,
        key: None,
    };
    let ship = backend.send(spawn).await?.id.ok_or("no ship was made")?;

    let game = fly(&connect(Role::Pilot, "ada").await?, ship).await?;
    println!("flew {:.0} m, among {} objects", game.flown_m, game.sprites);
    Ok(server.stop()?)
}

async fn fly(client: &Client, ship: String) -> Result<Game, Box<dyn Error>> {
    let mut feeds = [
        Topic::Surroundings { ship: ship.clone() },
        Topic::Ship { ship: ship.clone(), zone: None },
    ]
    .map(|it| client.subscribe(it));
    let mut pilot = Pilot::new(&ship, client.welcome());
    let mut input = PilotInput::default();
    input.forward = 1.0;

    let mut game = Game::default();
    let mut scene = Scene::new();
    let mut hooks = Hooks::new(client.welcome().tick_rate);
    hooks.add(Phase::Frame, 0, move |game: &mut Game, scene, _| {
        if let Some([x, y]) =
            scene.object_of(&ship).and_then(|it| scene.pose(it)).map(|it| it.position)
        {
            let [from_x, from_y] = *game.start.get_or_insert([x, y]);
            game.flown_m = (x - from_x).hypot(y - from_y);
        }
    });
    while game.flown_m < 50.0 {
        for feed in &mut feeds {
            while let Some(Update::View(view)) = feed.try_next()? {
                for change in scene.apply(&view) {
                    match change {
                        Change::Created(_) => game.sprites += 1,
                        Change::Removed(_) => game.sprites -= 1,
                        _ => {}
                    }
                }
            }
        }
        hooks.run(&mut game, &mut scene, FRAME.as_secs_f64());
        for controls in pilot.fly(&mut scene, &input, FRAME.as_secs_f64()) {
            client.controls(controls);
        }
        tokio::time::sleep(FRAME).await;
    }
    Ok(game)
}
