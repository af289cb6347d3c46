//! The workloads that are shaped like a server.

use std::future::Future;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{interval, sleep, timeout, Instant, MissedTickBehavior};

use crate::{spawn_each, sum, Work};

const CLIENTS: u64 = 64;
const PATIENCE: Duration = Duration::from_secs(30);

pub async fn independent<F>(size: u64, client: fn(u64) -> F) -> Work
where
    F: Future<Output = u64> + Send + 'static,
{
    Work { operations: size, checksum: sum(spawn_each(CLIENTS, |_| client(size / CLIENTS))).await }
}

/// One timer serves all the requests, which is faster than `timeout` for each.
pub async fn ask_a_server(requests: u64) -> u64 {
    let (ask, mut questions) = mpsc::channel::<u64>(1);
    let (reply, mut replies) = mpsc::channel::<u64>(1);
    tokio::spawn(async move {
        while let Some(question) = questions.recv().await {
            reply.send(question + 1).await.unwrap();
        }
    });
    let mut deadline = pin!(sleep(PATIENCE));
    let mut total = 0;
    for request in 0..requests {
        deadline.as_mut().reset(Instant::now() + PATIENCE);
        let exchange = async {
            ask.send(request).await.unwrap();
            replies.recv().await.unwrap()
        };
        tokio::select! {
            biased;
            reply = exchange => total += reply,
            () = &mut deadline => panic!("timed out"),
        }
    }
    total
}

async fn ask_replica(request: u64, replica: u64) -> u64 {
    if replica != request % 3 {
        sleep(PATIENCE).await;
    }
    request + replica
}

/// A task for each replica, as the others have.
pub async fn ask_replicas(requests: u64) -> u64 {
    let mut asking = JoinSet::new();
    let mut total = 0;
    for request in 0..requests {
        for replica in 0..3 {
            asking.spawn(ask_replica(request, replica));
        }
        total += asking.join_next().await.unwrap().unwrap();
        asking.shutdown().await;
    }
    total
}

/// The same with no tasks, which only futures allow.
pub async fn ask_replicas_in_place(requests: u64) -> u64 {
    let mut total = 0;
    for request in 0..requests {
        total += tokio::select! {
            answer = ask_replica(request, 0) => answer,
            answer = ask_replica(request, 1) => answer,
            answer = ask_replica(request, 2) => answer,
        };
    }
    total
}

pub async fn batch_between_ticks(items: u64) -> u64 {
    let (feed, mut work) = mpsc::channel::<u64>(16);
    tokio::spawn(async move {
        for item in 0..items {
            feed.send(item).await.unwrap();
        }
    });
    let mut ticker = interval(Duration::from_millis(1));
    ticker.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let (mut flushed, mut batch) = (0, 0);
    loop {
        tokio::select! {
            item = work.recv() => match item {
                Some(item) => batch += item,
                None => return flushed + batch,
            },
            _ = ticker.tick() => flushed += std::mem::take(&mut batch),
        }
    }
}

/// Reads up to an empty line, and gives the number that follows `label` in one of the lines.
async fn read_head(stream: &mut BufReader<TcpStream>, line: &mut String, label: &str) -> Option<u64> {
    let mut number = 0;
    loop {
        line.clear();
        if timeout(PATIENCE, stream.read_line(line)).await.unwrap().unwrap() == 0 {
            return None;
        }
        if line == "\r\n" {
            return Some(number);
        }
        if let Some(rest) = line.strip_prefix(label) {
            number = rest.split_ascii_whitespace().next()?.parse().ok()?;
        }
    }
}

fn buffered(stream: TcpStream) -> BufReader<TcpStream> {
    stream.set_nodelay(true).unwrap();
    BufReader::new(stream)
}

async fn serve_items(mut stream: BufReader<TcpStream>) {
    let mut line = String::new();
    while let Some(item) = read_head(&mut stream, &mut line, "GET /items/").await {
        let body = (item + 1).to_string();
        let response = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(response.as_bytes()).await.unwrap();
    }
}

async fn get_items(address: SocketAddr, items: u64) -> u64 {
    let mut stream = buffered(TcpStream::connect(address).await.unwrap());
    let (mut line, mut body) = (String::new(), Vec::new());
    let mut total = 0;
    for item in 0..items {
        let request = format!("GET /items/{item} HTTP/1.1\r\nHost: localhost\r\n\r\n");
        stream.write_all(request.as_bytes()).await.unwrap();
        body.resize(read_head(&mut stream, &mut line, "Content-Length: ").await.unwrap() as usize, 0);
        timeout(PATIENCE, stream.read_exact(&mut body)).await.unwrap().unwrap();
        total += std::str::from_utf8(&body).unwrap().parse::<u64>().unwrap();
    }
    total
}

pub async fn http(size: u64) -> Work {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let clients = spawn_each(CLIENTS, |_| get_items(address, size / CLIENTS));
    for _ in 0..CLIENTS {
        tokio::spawn(serve_items(buffered(listener.accept().await.unwrap().0)));
    }
    Work { operations: size, checksum: sum(clients).await }
}
