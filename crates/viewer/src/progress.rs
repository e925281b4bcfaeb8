//! A progress bar for a compile.

use embrasure::compile::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const STEPS: u64 = 1000;

/// Runs `work`, and meanwhile shows the progress on standard error if that is a terminal.
pub fn shown<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:10} {wide_bar} {percent:>3}% {elapsed}");
            let bar = ProgressBar::new(STEPS)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            while waiting.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout)
            {
                let (step, share) = progress.get();
                bar.set_message(step.to_string());
                bar.set_position((share * STEPS as f32) as u64);
            }
            bar.finish_and_clear();
        });
        let _stops_the_bar_when_dropped = finished;
        work()
    })
}
