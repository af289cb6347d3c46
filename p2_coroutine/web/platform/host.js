// JavaScript's side of host.hpp, which says what each function does.
addToLibrary({
  $Twinrun__deps: ['$ENV', '$handleException', '$stackRestore', '$wasmTable'],
  $Twinrun__postset: 'Twinrun.begin();',
  $Twinrun: {
    begin() {
      Twinrun.resumers = new Map();  // For each context that is not running, the function that makes it go on.
      Twinrun.awaited = new Map();   // For each wait of a task, its promise.
      if (!ENVIRONMENT_IS_NODE) return;
      for (const [name, value] of Object.entries(process.env)) {
        if (name.startsWith('TWINRUN_')) ENV[name] = value;
      }
      // `exit` goes on to throw, which would unwind the task that called it.
      const onExit = Module['onExit'];
      Module['onExit'] = (status) => {
        onExit?.(status);
        if (Twinrun.resumers.size > 0) process.exit(status);
      };
      // Node would end in silence, and with success.
      process.once('beforeExit', () => {
        if (!Twinrun.endSleep) return;
        err('twinrun: a task waits for a promise or a Waker, and nothing is left in the event loop that could end the wait');
        process.exitCode = 1;
      });
    },

    resume(context) {
      const resumer = Twinrun.resumers.get(context);
      Twinrun.resumers.delete(context);
      resumer();
    },

    // Timers would do, but a browser delays those by 4 ms.
    afterOtherEvents(callback) {
      if (ENVIRONMENT_IS_NODE) return setImmediate(callback);
      Twinrun.channel ??= new MessageChannel();
      Twinrun.channel.port1.onmessage = callback;
      Twinrun.channel.port2.postMessage(0);
    },

    // Emscripten must not take the program for finished meanwhile.
    keepAlive: async (wait) => {
      {{{ runtimeKeepalivePush() }}}
      await new Promise(wait);
      {{{ runtimeKeepalivePop() }}}
    },

    reportOverflow() {
      ___set_stack_limits(_emscripten_stack_get_base(), _emscripten_stack_get_end());
      stackRestore(_emscripten_stack_get_base());
      _twinrun_report_overflow();
    },
  },

  twinrun_prepare__deps: ['$Twinrun', 'emscripten_stack_get_base', 'emscripten_stack_get_end', 'twinrun_report_overflow'],
  twinrun_prepare: (context, high, low, enter) => {
    Twinrun.enter ??= WebAssembly.promising(wasmTable.get(enter));
    // Not at once, or a chain of new tasks would nest without end.
    Twinrun.resumers.set(context, () => Promise.resolve().then(() => {
      ___set_stack_limits(high, low);
      stackRestore(high);
      return Twinrun.enter(context);
    }).catch((error) => error instanceof RangeError ? Twinrun.reportOverflow() : handleException(error)));
  },

  twinrun_resume__deps: ['$Twinrun'],
  twinrun_resume: (context) => Twinrun.resume(context),

  twinrun_switch__deps: ['$Twinrun'],
  twinrun_switch__async: true,
  twinrun_switch: (from, to) => new Promise((resumer) => {
    if (from) Twinrun.resumers.set(from, resumer);
    Twinrun.resume(to);
  }),

  twinrun_limit_stack__deps: ['$Twinrun'],
  twinrun_limit_stack: (high, low) => ___set_stack_limits(high, low),

  __handle_stack_overflow__deps: ['$Twinrun', 'emscripten_stack_get_base', 'emscripten_stack_get_end', 'twinrun_report_overflow'],
  __handle_stack_overflow: (requested) => Twinrun.reportOverflow(),

  twinrun_yield__deps: ['$Twinrun', '$runtimeKeepalivePush', '$runtimeKeepalivePop'],
  twinrun_yield__async: true,
  twinrun_yield: () => Twinrun.keepAlive(Twinrun.afterOtherEvents),

  twinrun_sleep__deps: ['$Twinrun', '$runtimeKeepalivePush', '$runtimeKeepalivePop'],
  twinrun_sleep__async: true,
  twinrun_sleep: (milliseconds) => Twinrun.keepAlive((resumer) => {
    const longest = 2 ** 31 - 1;
    const timer = milliseconds < Infinity && setTimeout(() => Twinrun.endSleep(), Math.min(Math.ceil(milliseconds), longest));
    Twinrun.endSleep = () => {
      Twinrun.endSleep = null;
      clearTimeout(timer);
      resumer();
    };
  }),

  twinrun_end_sleep__deps: ['$Twinrun'],
  twinrun_end_sleep: () => Twinrun.endSleep?.(),

  twinrun_watch_promise__deps: ['$Twinrun', '$Emval'],
  twinrun_watch_promise: (wait, promise, settle) => {
    const watched = Promise.resolve(Emval.toValue(promise)).then((value) => [1, value], (reason) => [0, reason]);
    Twinrun.awaited.set(wait, watched);
    watched.then(([isFulfilled, value]) => {
      if (Twinrun.awaited.get(wait) === watched) wasmTable.get(settle)(wait, isFulfilled, Emval.toHandle(value));
    });
  },

  twinrun_forget_promise__deps: ['$Twinrun'],
  twinrun_forget_promise: (wait) => Twinrun.awaited.delete(wait),
});
