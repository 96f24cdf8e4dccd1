"""Today's ClickHouse engine behind as much of its HTTP interface as the store uses. It keeps its data in the current folder.

Usage: chdb_server.py PORT
"""

import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import chdb

engine = chdb.connect("data")


def run(parameters, body):
    if "query" in parameters:
        Path("rows").write_bytes(body)
        return engine.query(parameters["query"].replace(" FORMAT ", " FROM INFILE 'rows' FORMAT "))
    engine.query(f"SET max_query_size = {int(parameters.get('max_query_size', 262144))}")
    sql = body.decode()
    rest = sql.removesuffix(" FORMAT RowBinary")
    return engine.query(rest, "TabSeparated" if rest == sql else "RowBinary")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, reply = 200, run(dict(parse_qsl(urlsplit(self.path).query)), body).bytes()
        except RuntimeError as error:
            status, reply = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
