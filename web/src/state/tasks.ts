// Long work on the page's own thread goes in pieces, so that keys and scrolling are answered in between.

/** Unlike a timer, a message is not held back in a hidden tab. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

let queue: Promise<unknown> = Promise.resolve();

/** Does the work in a task of its own, after all that is already waiting. If it returns a promise, the next waits for that. */
export function inTurn(work: () => unknown): void {
  queue = queue.then(nextTask).then(work).catch(reportError);
}
