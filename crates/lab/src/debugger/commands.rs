//! What a user can type in a debugger.

use orrery_model::ConfigError;

pub(super) const HELP: &str = "\
next [N], back [N]     go forward or back by device ticks
step [N], unstep [N]   go forward or back by the chips' lines
continue, reverse      go forward or back until a breakpoint or a watch stops it
break [DEVICE] LINE    stop when a chip comes to this line
watch PATH             stop when a field changes, such as valve.Open
clear                  remove all breakpoints and watches
print [PATH]           show a device or one of its fields
list [DEVICE]          show a chip's program, with the numbers of its lines
where                  show the time, and each chip's next line
quit";

const VERBS: [&str; 14] = [
    "next", "back", "step", "unstep", "continue", "reverse", "break", "watch", "clear", "print",
    "list", "where", "help", "quit",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Back,
}

/// How far to go, if nothing stops it sooner.
#[derive(Clone, Copy)]
pub(super) enum Stride {
    Ticks(u64),
    /// What comes before and after the chips in a tick counts as a line each.
    Lines(u64),
    Endless,
}

pub(super) enum Command<'a> {
    Move(Direction, Stride),
    Break { device: Option<&'a str>, line: u32 },
    Watch(&'a str),
    Clear,
    Print(Option<&'a str>),
    List(Option<&'a str>),
    Where,
    Help,
    Quit,
}

impl Direction {
    pub fn at_limit(self) -> &'static str {
        match self {
            Direction::Forward => "Nothing more happens in this network before the world's end.",
            Direction::Back => "The journal goes back no further.",
        }
    }
}

impl Command<'_> {
    pub fn parse(line: &str) -> Result<Command<'_>, ConfigError> {
        use Direction::{Back, Forward};

        let words = Vec::from_iter(line.split_whitespace());
        let count = || words.get(1).map_or(Ok(1), |word| positive(word)).map(u64::from);
        Ok(match words[..] {
            ["next"] | ["next", _] => Command::Move(Forward, Stride::Ticks(count()?)),
            ["back"] | ["back", _] => Command::Move(Back, Stride::Ticks(count()?)),
            ["step"] | ["step", _] => Command::Move(Forward, Stride::Lines(count()?)),
            ["unstep"] | ["unstep", _] => Command::Move(Back, Stride::Lines(count()?)),
            ["continue"] => Command::Move(Forward, Stride::Endless),
            ["reverse"] => Command::Move(Back, Stride::Endless),
            ["break", line] => Command::Break { device: None, line: positive(line)? },
            ["break", device, line] => {
                Command::Break { device: Some(device), line: positive(line)? }
            }
            ["watch", path] => Command::Watch(path),
            ["clear"] => Command::Clear,
            ["print"] | ["print", _] => Command::Print(words.get(1).copied()),
            ["list"] | ["list", _] => Command::List(words.get(1).copied()),
            [] | ["where"] => Command::Where,
            ["help"] => Command::Help,
            ["quit"] => Command::Quit,
            [verb, ..] if VERBS.contains(&verb) => {
                return Err(ConfigError::new(
                    "",
                    format!("`{verb}` has too many or too few words after it"),
                    "type `help`",
                ));
            }
            [verb, ..] => return Err(ConfigError::unknown("", "command", verb, VERBS)),
        })
    }
}

fn positive(word: &str) -> Result<u32, ConfigError> {
    let number = word.parse().ok().filter(|&it| it > 0);
    number.ok_or_else(|| {
        ConfigError::new(
            "",
            format!("`{word}` is not a count or a line's number"),
            "give a whole number from 1 up",
        )
    })
}
