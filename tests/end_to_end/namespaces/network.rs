//! Network namespaces on a bridge that is in a namespace too, so no packet can leave them.

use std::process::{Child, Command, Stdio};

use orrery_testing::output_of;
use tempfile::TempDir;

use crate::support::wait_until;

/// Hosts 1 to 3 are for shards.
pub const DATABASE: usize = 4;
const BRIDGE: usize = 0;
/// Each way, on each shard's link. Between two shards it comes twice.
const DELAY_MS: u32 = 50;

pub struct Network {
    folder: TempDir,
    wires: Vec<Child>,
}

pub fn address_of(host: usize) -> String {
    format!("10.77.0.{host}")
}

fn name_of(host: usize) -> String {
    format!("orrery-test-{}-{host}", std::process::id())
}

impl Network {
    pub fn new() -> Network {
        let mut network = Network { folder: TempDir::new().unwrap(), wires: Vec::new() };
        for host in BRIDGE..=DATABASE {
            output_of(Command::new("ip").args(["netns", "add", &name_of(host)]));
        }
        network.run(BRIDGE, "ip link add br0 type bridge; ip link set br0 up");
        for host in 1..=DATABASE {
            let name = name_of(host);
            let address = address_of(host);
            network.run(BRIDGE, &format!("ip link add v{host} type veth peer name eth0 netns {name}; ip link set v{host} up"));
            network.run(
                host,
                &format!(
                    "ip addr add {address}/24 dev eth0; ip link set eth0 up; ip link set lo up"
                ),
            );
            network.run(host, "nft 'add table ip faults; add chain ip faults loss { type filter hook input priority 0; }'");
            network.run(
                host,
                "nft 'add chain ip faults inward { type filter hook input priority 1; }'",
            );
            network.run(
                host,
                "nft 'add chain ip faults outward { type filter hook output priority 0; }'",
            );
            if host == DATABASE {
                network.run(BRIDGE, &format!("ip link set v{host} master br0"));
            } else {
                network.delay(host);
            }
        }
        for (host, other, links) in [(1, DATABASE, 1), (2, 3, 2)] {
            let pings = network.run(host, &format!("ping -c 3 -i 0.3 -q {}", address_of(other)));
            let quickest: f64 =
                pings.rsplit(" = ").next().unwrap().split('/').next().unwrap().parse().unwrap();
            println!("a round trip from host {host} to host {other} takes {quickest} ms");
            assert!(quickest >= 0.95 * f64::from(2 * links * DELAY_MS));
        }
        network
    }

    /// Not every kernel has netem, so the link goes through two taps and a filter.
    fn delay(&mut self, host: usize) {
        self.run(BRIDGE, &format!(
            "ip link add near{host} type bridge; ip link set v{host} master near{host}; ip link set near{host} up
             ip tuntap add a{host} mode tap; ip link set a{host} master near{host} up
             ip tuntap add b{host} mode tap; ip link set b{host} master br0 up"
        ));
        let socket = self.folder.path().join(format!("switch{host}"));
        self.start(&format!("vde_switch --hub --tap a{host} --sock {}", socket.display()));
        wait_until("the switch is up", || socket.join("ctl").exists());
        self.start(&format!("wirefilter -v {}:tap://b{host} -d {DELAY_MS}", socket.display()));
    }

    /// Both tools end when their input does.
    fn start(&mut self, command: &str) {
        let mut wire = Command::new("env");
        wire.args(self.prefix(BRIDGE))
            .args(command.split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        self.wires.push(wire.spawn().unwrap());
    }

    pub fn prefix(&self, host: usize) -> [String; 4] {
        ["ip".into(), "netns".into(), "exec".into(), name_of(host)]
    }

    fn run(&self, host: usize, script: &str) -> String {
        output_of(Command::new("env").args(self.prefix(host)).args(["sh", "-ec", script]))
    }

    pub fn lose_packets(&self, percent: u32) {
        for host in 1..=DATABASE {
            self.run(
                host,
                &format!(
                    "nft 'add rule ip faults loss iif eth0 numgen random mod 100 < {percent} drop'"
                ),
            );
        }
    }

    pub fn cut(&self, host: usize, from: &[usize]) {
        for other in from.iter().map(|&other| address_of(other)) {
            let rules = format!(
                "add rule ip faults inward ip saddr {other} drop; add rule ip faults outward ip daddr {other} drop"
            );
            self.run(host, &format!("nft '{rules}'"));
        }
    }

    pub fn heal(&self, host: usize) {
        self.run(host, "nft 'flush chain ip faults inward; flush chain ip faults outward'");
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        for wire in &mut self.wires {
            let _ = wire.kill();
            let _ = wire.wait();
        }
        for host in BRIDGE..=DATABASE {
            let _ = Command::new("ip").args(["netns", "delete", &name_of(host)]).status();
        }
    }
}
