-- For wrk: one-record beacons as the kit sends them, each with new random ids.

local body = '[{"v":1,"id":"%s","time":%.0f,"vantage":"browser","request_id":"%s","response_id":"chatcmpl-%s",'
  .. '"dialect":"openai-chat","model":"model-%d","route":"/api/chat","surface":"chat","browser":"chrome","device":"desktop",'
  .. '"page":"/","outcome":"completed","status":200,"lead_ms":4.2,"headers_ms":310.5,"first_chunk_ms":312.1,"first_token_ms":%d,'
  .. '"first_content_ms":412.3,"first_paint_ms":%d,"wait_ms":434.1,"last_token_ms":2950.2,"total_ms":2980.4,"chunks":180,'
  .. '"gap_p50_ms":14.1,"gap_max_ms":95.3,"content_chars":812,"input_tokens":1200,"output_tokens":200,'
  .. '"rhythm":[[412.3,0,400,90,1200.5],[95.3,0,412,90,1242.1]]}]'

local start_ms, length_ms

-- The ids of traffic.js start with their time. With a random one of those times, an id falls anywhere among them.
local function id()
  local time = start_ms + math.random(0, length_ms)
  return string.format("%x%06x%013x", math.floor(time / 2 ^ 24), time % 2 ^ 24, math.random(0, 2 ^ 50))
end

function init(args)
  start_ms, length_ms = tonumber(args[1]), tonumber(args[2])
end

function request()
  local ms = math.random(200, 900)
  local text = body:format(id(), os.time() * 1000, id(), id(), math.random(8), ms, ms + 20)
  return wrk.format("POST", "/v1/beacon", { ["Content-Type"] = "text/plain" }, text)
end
