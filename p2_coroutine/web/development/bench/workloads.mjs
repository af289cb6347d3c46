// The workloads of workloads.cpp, on async functions. JavaScript has no channel, so this has the plainest one.
class Rendezvous {
  send(value) {
    const receiver = this.receiver;
    this.receiver = null;
    return receiver ? receiver(value) : new Promise((sent) => this.sender = { value, sent });
  }

  recv() {
    const sender = this.sender;
    this.sender = null;
    sender?.sent();
    return sender ? sender.value : new Promise((received) => this.receiver = received);
  }
}

const together = (count, body) => Promise.all(Array.from({ length: count }, body));

const workloads = {
  yield: (count) => together(100, async () => {
    for (let turn = 0; turn < count / 100; ++turn) await null;
  }),

  async spawn(count) {
    for (let done = 0; done < count; done += 100) await together(100, async () => await null);
  },

  async pingpong(count) {
    const [pings, pongs] = [new Rendezvous(), new Rendezvous()];
    const echo = (async () => {
      for (let round = 0; round < count; ++round) await pongs.send(await pings.recv());
    })();
    for (let round = 0; round < count; ++round) {
      await pings.send(round);
      await pongs.recv();
    }
    await echo;
  },

  hold(count) {
    const { promise, resolve } = Promise.withResolvers();
    const all = together(count, async () => await promise);
    resolve();
    return all;
  },
};

const count = Number(process.argv[3]);
const start = performance.now();
await workloads[process.argv[2]](count);
console.log((performance.now() - start) * 1e6 / count, process.resourceUsage().maxRSS * 1024);
