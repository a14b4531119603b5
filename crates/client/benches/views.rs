//! Times the decoding and applying of each view in a file, for `clients/bench`.

use std::time::Instant;

use orrery_client::Scene;
use orrery_protocol::binary::Decoder;

fn main() {
    let Some(path) = std::env::args().skip(1).find(|it| !it.starts_with("--")) else { return };
    let text = std::fs::read_to_string(path).expect("the file can be read");
    let mut decoder = Decoder::new(30);
    let mut scene = Scene::new();
    let mut times_ms = Vec::new();
    for hex in text.lines() {
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).expect("it is hex");
        let message = Vec::from_iter((0..hex.len()).step_by(2).map(byte));
        let began = Instant::now();
        let Some(view) = decoder.read(&message).expect("it is a view") else { continue };
        std::hint::black_box(scene.apply(&view));
        times_ms.push(began.elapsed().as_secs_f64() * 1000.0);
        scene.advance(1.0 / 30.0);
    }
    times_ms.sort_by(f64::total_cmp);
    let at = |percent: usize| times_ms[times_ms.len() * percent / 100];
    println!("{:.2} ms, and {:.2} ms at the 95th percentile", at(50), at(95));
}
