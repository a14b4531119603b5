//! Keeps warnings few enough to be read.

/// The most warnings that one sheet or one check gives in full.
pub(crate) const MAX_SHOWN: usize = 20;

/// Warnings that a large input could give by the thousand. Those past the first few are counted.
#[derive(Default)]
pub(crate) struct CappedWarnings {
    shown: Vec<String>,
    others: usize,
}

impl CappedWarnings {
    pub fn add(&mut self, warning: String) {
        if self.shown.len() < MAX_SHOWN {
            self.shown.push(warning);
        } else {
            self.others += 1;
        }
    }

    /// Returns the warnings, and then one about `file` that counts any that are left out.
    pub fn finish(mut self, file: &str) -> Vec<String> {
        if self.others > 0 {
            self.shown.push(format!("{file}: {} more such warnings are left out", self.others));
        }
        self.shown
    }
}
