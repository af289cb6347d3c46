//! bench_shuttle WORKLOAD WORKERS SIZE: the search workloads of docs/benchmarks.md under Shuttle's random scheduler,
//! or under its PCT if the name starts with `auto-`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::sync::mpsc::sync_channel;
use shuttle::sync::{Arc, Mutex};
use shuttle::{thread, Config, Runner};

/// That of twinrun's `pct`.
const PCT_DEPTH: usize = 3;

fn increments(each: u64) -> u64 {
    let counter = Arc::new(Mutex::new(0));
    let threads = [(); 3].map(|()| {
        let counter = counter.clone();
        thread::spawn(move || {
            for _ in 0..each {
                *counter.lock().unwrap() += 1;
            }
        })
    });
    for thread in threads {
        thread.join().unwrap();
    }
    let total = *counter.lock().unwrap();
    total
}

fn pipeline() -> u64 {
    let (to_square, numbers) = sync_channel::<u64>(2);
    let (to_add, squares) = sync_channel::<u64>(2);
    let source = thread::spawn(move || (1..=10).for_each(|number| to_square.send(number).unwrap()));
    let squarer = thread::spawn(move || numbers.iter().for_each(|number| to_add.send(number * number).unwrap()));
    let total = squares.iter().sum();
    source.join().unwrap();
    squarer.join().unwrap();
    total
}

fn main() {
    static TOTAL: AtomicU64 = AtomicU64::new(0);
    let arguments: Vec<String> = std::env::args().collect();
    let [_, workload, _, size] = &arguments[..] else { panic!("usage: bench_shuttle WORKLOAD WORKERS SIZE") };
    let under_pct = workload.strip_prefix("auto-");
    let body: fn() -> u64 = match under_pct.unwrap_or(workload) {
        "increment-1" => || increments(1),
        "increment-10" => || increments(10),
        "pipeline" => pipeline,
        _ => panic!("no workload is called {workload}"),
    };
    let runs = size.parse().unwrap();
    let test = move || {
        TOTAL.fetch_add(body(), Ordering::Relaxed);
    };
    let start = Instant::now();
    let executions = match under_pct {
        Some(_) => Runner::new(PctScheduler::new_from_seed(0, PCT_DEPTH, runs), Config::default()).run(test),
        None => Runner::new(RandomScheduler::new_from_seed(0, runs), Config::default()).run(test),
    };
    println!("{executions} {} {}", start.elapsed().as_nanos(), TOTAL.load(Ordering::Relaxed));
}
