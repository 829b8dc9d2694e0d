-- Posts the file named after "--", and prints the run's summary as a last line of JSON.
-- It has no response(), which would slow wrk down.

---@param args string[]
function init(args)
  local file = assert(io.open(args[1], "rb"))
  wrk.method = "POST"
  wrk.body = file:read("*a")
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Authorization"] = "Bearer dummy"
  file:close()
end

---@param summary {requests: integer, bytes: integer, duration: integer, errors: table<string, integer>}
function done(summary)
  local e = summary.errors
  print(string.format('{"requests":%d,"bytes":%d,"microseconds":%d,"socket_errors":%d,"error_statuses":%d}',
    summary.requests, summary.bytes, summary.duration, e.connect + e.read + e.write + e.timeout, e.status))
end
