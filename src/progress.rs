//! Says on a terminal what a long run is doing. A short run shows nothing.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const QUIET_FOR: Duration = Duration::from_millis(500);
const ERASE_LINE: &str = "\r\x1b[K";

pub fn during<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return work();
    }
    std::thread::scope(|scope| {
        // The display stops when this is dropped.
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (started, mut shown) = (Instant::now(), false);
            while ended.recv_timeout(QUIET_FOR) == Err(RecvTimeoutError::Timeout) {
                shown |= write!(std::io::stderr(), "{ERASE_LINE}{activity}… {:.1?}", started.elapsed()).is_ok();
            }
            if shown {
                let _ = write!(std::io::stderr(), "{ERASE_LINE}");
            }
        });
        work()
    })
}
