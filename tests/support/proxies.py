"""Loopback proxies that send every tunnel to one local port, whatever name is asked for."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Tunnel(socketserver.ThreadingTCPServer):
    """Speaks HTTP CONNECT and SOCKS5, and records each (host, port, credentials)."""

    daemon_threads = True

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream_port = upstream_port
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.asked = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        first = client.recv(65536)
        (self._socks if first[:1] == b"\x05" else self._connect)(client, first)
        address = ("127.0.0.1", self.server.upstream_port)
        with socket.create_connection(address) as upstream, suppress(OSError):
            while ready := select.select([client, upstream], [], [], 5)[0]:
                data = ready[0].recv(65536)
                if not data:
                    return
                (upstream if ready[0] is client else client).sendall(data)

    def _connect(self, client, request):
        first, *lines = request.decode().split("\r\n")
        host, port = first.split()[1].split(":")
        headers = {name.lower(): value for name, _, value in (x.partition(": ") for x in lines)}
        self.server.asked.append((host, int(port), headers.get("proxy-authorization")))
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")

    def _socks(self, client, greeting):
        credentials = None
        if 2 in greeting[2:]:
            client.sendall(b"\x05\x02")
            login = client.recv(600)
            credentials = (login[2 : 2 + login[1]].decode(), login[3 + login[1] :].decode())
            client.sendall(b"\x01\x00")
        else:
            client.sendall(b"\x05\x00")
        request = client.recv(600)
        self.server.asked.append(
            (request[5:-2].decode(), int.from_bytes(request[-2:]), credentials)
        )
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
