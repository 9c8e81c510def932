// The worker's first program. Chromium can only reach a proxy over TCP, so this listens on the worker's own loopback
// and carries each SOCKS connection to the Bridge as an HTTP/2 stream on a pipe. It decides nothing.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { connect } = require('node:http2');
const { createServer, Socket } = require('node:net');

const [pipe, chromium, ...flags] = process.argv.slice(1);
const bridge = connect('http://bridge', { createConnection: () => new Socket({ fd: Number(pipe) }) });

const SOCKS = 5;
const reply = (failure) => Buffer.from([SOCKS, failure, 0, 1, 0, 0, 0, 0, 0, 0]);

async function take(socket, bytes) {
  for (;;) {
    const chunk = socket.read(bytes);
    if (chunk) return chunk;
    await once(socket, 'readable');
  }
}

async function carry(socket) {
  await take(socket, 3);
  socket.write(Buffer.from([SOCKS, 0]));
  // Chromium always sends the host as text, even when it is an address.
  const length = (await take(socket, 5))[4];
  const target = await take(socket, length + 2);
  const host = target.toString('latin1', 0, length);
  const authority = `${host.includes(':') ? `[${host}]` : host}:${target.readUInt16BE(length)}`;
  const stream = bridge.request({ ':method': 'CONNECT', ':authority': authority });
  stream.on('error', () => socket.destroy());
  socket.on('close', () => stream.destroy());
  const [headers] = await once(stream, 'response');
  if (headers[':status'] !== 200) return socket.end(reply(1));
  socket.write(reply(0));
  socket.pipe(stream).pipe(socket);
}

const server = createServer({ noDelay: true }, (socket) => {
  socket.on('error', () => {});
  carry(socket).catch(() => socket.destroy());
});
server.listen(0, '127.0.0.1', () => {
  const proxy = `--proxy-server=socks5://127.0.0.1:${server.address().port}`;
  spawn(chromium, [proxy, ...flags], { stdio: ['ignore', 1, 2, 3, 4] }).on('exit', () => process.exit(1));
});
