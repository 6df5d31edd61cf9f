// Node loads this before a tool. It queues what does not fit into a pipe, and process.exit() drops
// that queue. So it is made to wait for room, as other programs do.
for (const stream of [process.stdout, process.stderr]) {
  if (stream._handle && stream._handle.setBlocking) stream._handle.setBlocking(true);
}
