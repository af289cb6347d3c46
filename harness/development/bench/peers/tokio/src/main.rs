//! bench_tokio WORKLOAD WORKERS SIZE: the workloads of docs/benchmarks.md on Tokio.

mod requests;

use std::future::Future;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::{mpsc, Semaphore};
use tokio::task::{yield_now, JoinHandle};

use requests::{ask_a_server, ask_replicas, ask_replicas_in_place, batch_between_ticks, http, independent};

struct Work {
    operations: u64,
    checksum: u64,
}

fn spawn_each<F>(count: u64, body: impl Fn(u64) -> F) -> Vec<JoinHandle<u64>>
where
    F: Future<Output = u64> + Send + 'static,
{
    (0..count).map(|index| tokio::spawn(body(index))).collect()
}

async fn sum(tasks: Vec<JoinHandle<u64>>) -> u64 {
    let mut total = 0;
    for task in tasks {
        total += task.await.unwrap();
    }
    total
}

async fn yields(size: u64) -> Work {
    let tasks = spawn_each(2, |_| async move {
        for _ in 0..size / 2 {
            yield_now().await;
        }
        size / 2
    });
    Work { operations: size, checksum: sum(tasks).await }
}

async fn spawns(size: u64) -> Work {
    let mut checksum = 0;
    for _ in 0..size / 1000 {
        checksum += sum(spawn_each(1000, |index| async move { index })).await;
    }
    Work { operations: size, checksum }
}

async fn pingpong(size: u64) -> Work {
    let (ping, mut pings) = mpsc::channel::<u64>(1);
    let (pong, mut pongs) = mpsc::channel::<u64>(1);
    tokio::spawn(async move {
        while let Some(value) = pings.recv().await {
            pong.send(value + 1).await.unwrap();
        }
    });
    let mut ball = 0;
    for _ in 0..size {
        ping.send(ball).await.unwrap();
        ball = pongs.recv().await.unwrap();
    }
    Work { operations: size, checksum: ball }
}

/// Tokio has no channel for several consumers, and its tutorial points to async-channel.
async fn mpmc(size: u64) -> Work {
    let (sender, receiver) = async_channel::bounded::<u64>(64);
    for _ in 0..4 {
        let sender = sender.clone();
        tokio::spawn(async move {
            for value in 0..size / 4 {
                sender.send(value).await.unwrap();
            }
        });
    }
    drop(sender);
    let consumers = spawn_each(4, |_| {
        let receiver = receiver.clone();
        async move {
            let mut total = 0;
            while let Ok(value) = receiver.recv().await {
                total += value;
            }
            total
        }
    });
    Work { operations: size, checksum: sum(consumers).await }
}

/// Tokio advises the standard mutex, which is much faster than its own, where no await happens under the lock.
async fn mutex(size: u64) -> Work {
    let counter = Arc::new(Mutex::new(0));
    let tasks = spawn_each(8, |_| {
        let counter = counter.clone();
        async move {
            for _ in 0..size / 8 {
                *counter.lock().unwrap() += 1;
            }
            0
        }
    });
    sum(tasks).await;
    let checksum = *counter.lock().unwrap();
    Work { operations: size, checksum }
}

/// Not an `async fn`, whose future could not be shown to be Send while it spawns itself.
#[allow(clippy::manual_async_fn)]
fn skynet(first: u64, leaves: u64) -> impl Future<Output = u64> + Send {
    async move {
        if leaves == 1 {
            return first;
        }
        sum(spawn_each(10, |child| skynet(first + child * (leaves / 10), leaves / 10))).await
    }
}

fn is_prime(number: u32) -> bool {
    let mut divisor = 2;
    while divisor * divisor <= number {
        if number % divisor == 0 {
            return false;
        }
        divisor += 1;
    }
    number >= 2
}

async fn primes(size: u64) -> Work {
    let share = size / 1000;
    let tasks = spawn_each(1000, |index| async move {
        (index * share..(index + 1) * share).filter(|&number| is_prime(number as u32)).count() as u64
    });
    Work { operations: size, checksum: sum(tasks).await }
}

async fn echo(size: u64) -> Work {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let clients = spawn_each(100, |_| async move {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut total = 0;
        for trip in 0..size / 100 {
            stream.write_all(&[trip as u8; 64]).await.unwrap();
            let mut answer = [0; 64];
            stream.read_exact(&mut answer).await.unwrap();
            total += u64::from(answer[63]);
        }
        total
    });
    for _ in 0..100 {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream.set_nodelay(true).unwrap();
        tokio::spawn(async move {
            let mut buffer = [0; 1024];
            while let Ok(count @ 1..) = stream.read(&mut buffer).await {
                stream.write_all(&buffer[..count]).await.unwrap();
            }
        });
    }
    Work { operations: size, checksum: sum(clients).await }
}

async fn park(size: u64) -> Work {
    let gate = Arc::new(Semaphore::new(0));
    let arrived = Arc::new(AtomicU64::new(0));
    let tasks = spawn_each(size, |_| {
        let (gate, arrived) = (gate.clone(), arrived.clone());
        async move {
            arrived.fetch_add(1, Ordering::Relaxed);
            u64::from(gate.acquire().await.is_err())
        }
    });
    while arrived.load(Ordering::Relaxed) < size {
        yield_now().await;
    }
    gate.close();
    Work { operations: size, checksum: sum(tasks).await }
}

async fn perform(workload: String, size: u64) -> Work {
    match workload.as_str() {
        "yield" => yields(size).await,
        "spawn" => spawns(size).await,
        "pingpong" => pingpong(size).await,
        "mpmc" => mpmc(size).await,
        "mutex" => mutex(size).await,
        "skynet" => Work { operations: size, checksum: skynet(0, size).await },
        "primes" => primes(size).await,
        "echo" => echo(size).await,
        "park" => park(size).await,
        "requests" => independent(size, ask_a_server).await,
        "replicas" => independent(size, ask_replicas).await,
        "replicas-in-place" => independent(size, ask_replicas_in_place).await,
        "ticker" => independent(size, batch_between_ticks).await,
        "http" => http(size).await,
        _ => panic!("no workload is called {workload}"),
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, workload, workers, size] = &arguments[..] else { panic!("usage: bench_tokio WORKLOAD WORKERS SIZE") };
    let (workload, size) = (workload.clone(), size.parse().unwrap());
    let runtime = match workers.parse().unwrap() {
        1 => Builder::new_current_thread().enable_all().build(),
        workers => Builder::new_multi_thread().worker_threads(workers).enable_all().build(),
    };
    let runtime = runtime.unwrap();
    // As a task, since the thread in `block_on` is no worker, and all that it spawned would cross threads.
    let timed = runtime.spawn(async move {
        let start = Instant::now();
        let work = perform(workload, size).await;
        println!("{} {} {}", work.operations, start.elapsed().as_nanos(), work.checksum);
    });
    runtime.block_on(timed).unwrap();
}
