-- One step of host_ardour.py, in Ardour's own Lua shell. The step and the tracks are in plan.lua.
local plan = dofile("plan.lua")

-- Ardour 9 crashes on nil here, and Ardour 7 takes nothing else.
local NO_GROUP = plan.ardour_version >= 9 and ARDOUR.RouteGroup() or nil

local function track_named(name)
  return Session:route_by_name(name):to_track()
end

-- Lua counts inputs and outputs together, and knows a control only by its name.
local function find_control(plugin, name)
  for index = 0, plugin:parameter_count() - 1 do
    local port, found = plugin:nth_parameter(index, false)
    if found[2] and plugin:parameter_label(port) == name then
      return index, port
    end
  end
  error("there is no control named " .. name)
end

local function automate(processor, curve)
  local insert = processor:to_insert()
  local index, port = find_control(insert:plugin(0), curve.control)
  local _, points = ARDOUR.LuaAPI.plugin_automation(processor, index)
  for _, point in ipairs(curve.points) do
    points:add(Temporal.timepos_t(point[1]), point[2], false, false)
  end
  local parameter = Evoral.Parameter(ARDOUR.AutomationType.PluginAutomation, 0, port)
  insert:to_automatable():automation_control(parameter, false)
    :set_automation_state(ARDOUR.AutoState.Play)
end

local function place_region(track, region_id, start)
  local whole = ARDOUR.RegionFactory.region_by_id(PBD.ID(region_id))
  track:playlist():add_region(ARDOUR.RegionFactory.clone_region(whole, true, false),
    Temporal.timepos_t(start), 1, false)
end

local function add_track(name, channels, region_id, start)
  Session:new_audio_track(channels, channels, NO_GROUP, 1, name,
    ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, false)
  local track = track_named(name)
  track:set_strict_io(true)
  if channels == 1 then -- Hard left, where the panner leaves the level alone
    track:pan_azimuth_control():set_value(0, PBD.GroupControlDisposition.NoGroup)
  end
  place_region(track, region_id, start)
  return track
end

local function connect(from, to, channels)
  for channel = 0, channels - 1 do
    from:audio(channel):connect(to:audio(channel):name())
  end
end

-- A MIDI track without an instrument, connected to a MIDI pin of the plugin's side-chain.
local function add_keys(entry, track, processor)
  local midi, name = ARDOUR.DataType("midi"), entry.name .. " keys"
  Session:new_midi_track(ARDOUR.ChanCount(midi, 1), ARDOUR.ChanCount(midi, 1), true,
    ARDOUR.PluginInfo(), nil, NO_GROUP, 1, name, ARDOUR.PresentationInfo.max_order,
    ARDOUR.TrackMode.Normal, false)
  place_region(track_named(name), entry.keys_region, entry.start)
  track:add_sidechain(processor)
  local insert = processor:to_insert()
  local pins = insert:sidechain_input()
  if plan.ardour_version >= 9 then
    pins:add_port("", midi)
  else
    pins:add_port("", nil, midi)
  end
  local map = insert:input_map(0)
  map:set(midi, 0, 0)
  insert:set_input_map(0, map)
  track_named(name):output():midi(0):connect(pins:midi(0):name())
end

local function build_track(entry)
  local track = add_track(entry.name, entry.channels, entry.region, entry.start)
  connect(track:output(), Session:master_out():input(), entry.channels)
  local processor = ARDOUR.LuaAPI.new_plugin(Session, entry.id, ARDOUR.PluginType[entry.type], "")
  assert(not processor:isnil(), entry.id .. " was not found")
  assert(track:add_processor_by_index(processor, 0, nil, true) == 0, entry.id .. " was refused")
  local insert = processor:to_insert()
  assert(insert:get_count() == 1, entry.id .. " was replicated")
  if entry.preset then
    local plugin = insert:plugin(0)
    assert(plugin:load_preset(assert(plugin:preset_by_label(entry.preset), entry.preset)))
  end
  if entry.curve then
    automate(processor, entry.curve)
  end
  if entry.keys_region then
    add_keys(entry, track, processor)
  end
  if entry.side_region then
    local source = add_track(entry.name .. " side", 2, entry.side_region, entry.start)
    track:add_sidechain(processor)
    connect(source:output(), insert:sidechain_input(), 2)
  end
end

local function wait_until(condition)
  for _ = 1, 6000 do
    if condition() then
      return
    end
    sleep(0.01)
  end
  error("a minute has passed")
end

local steps = {}

function steps.create()
  assert(create_session(plan.folder, "session", plan.rate))
  Session:save_state("", false, false, false, false, false)
end

function steps.build()
  assert(load_session(plan.folder, "session"))
  -- Another thread would connect each new track to the master, at some later time.
  ARDOUR.config():set_output_auto_connect(0)
  assert(ARDOUR.config():get_output_auto_connect() == 0)
  for _, entry in ipairs(plan.tracks) do
    build_track(entry)
  end
  sleep(0.3) -- Ardour passes a preset's values to the plugin in its next cycle
  Session:save_state("", false, false, false, false, false)
end

-- Bounces each track with its processing, as freezing does.
function steps.bounce()
  assert(load_session(plan.folder, "session"))
  sleep(0.5)
  for _, entry in ipairs(plan.tracks) do
    local track = track_named(entry.name)
    assert(not track:bounce_range(0, plan.frames, ARDOUR.InterThreadInfo(), track:main_outs(), false,
      "bounced " .. entry.name):isnil())
  end
  Session:save_state("", false, false, false, false, false)
end

-- Plays the session, stays stopped for a while, and prints what each FLAC Size reads.
function steps.measure()
  assert(load_session(plan.folder, "session"))
  local by_user = ARDOUR.TransportRequestSource.TRS_UI
  sleep(0.5)
  Session:request_roll(by_user)
  wait_until(function() return Session:transport_sample() > plan.frames end)
  Session:request_stop(false, false, by_user)
  wait_until(function() return Session:transport_stopped() end)
  local rolled = Session:transport_sample()
  sleep(2)
  for _, entry in ipairs(plan.tracks) do
    local processor = track_named(entry.name):nth_plugin(0)
    local function read(name)
      local index = find_control(processor:to_insert():plugin(0), name)
      return (ARDOUR.LuaAPI.get_processor_param(processor, index))
    end
    print("reading", entry.name, read("Size"), read("Length"), rolled)
  end
end

AudioEngine:set_backend("None (Dummy)", "", "")
AudioEngine:set_buffer_size(256)
steps[plan.step]()
io.stderr:write("work done\n") -- An abort loses what waits in stdout
collectgarbage()
close_session()
print("step finished")
