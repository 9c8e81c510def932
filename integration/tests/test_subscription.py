import pytest
from support import open_flows, until

OFFLINE = {"type": "offline"}


def hello(seq):
    return {"type": "hello", "seq": seq, "resumed": True}


async def test_each_subscriber_has_its_own_feed(entry, bridge, admin):
    first, second = await admin.subscribe(), await admin.subscribe(after=0)
    one, two = await bridge.link_request(), await bridge.link_request()
    assert one == {"type": "subscribe", "id": one["id"]}
    assert two == {"type": "subscribe", "id": two["id"], "after": 0}
    await bridge.feed(two["id"], hello(0))
    assert await second.event() == hello(0)
    assert await first.is_quiet()

    await first.command("unsubscribe_events", subscription=1)
    assert await bridge.link_request() == {"type": "unsubscribe", "id": one["id"]}
    await second.raw.close()
    assert await bridge.link_request() == {"type": "unsubscribe", "id": two["id"]}


@pytest.mark.parametrize("after", [-1, 1.5, "3", True, None, 2**53])
async def test_a_bad_cursor_never_reaches_the_shared_link(entry, admin, after):
    result = await (await admin.socket()).command("codex_bridge/subscribe", after=after)
    assert result["error"]["code"] == "invalid_format"


@pytest.mark.parametrize(("instance_id", "cursor"), [("first", {"after": 8}), ("another", {})])
async def test_a_feed_resumes_after_an_outage(entry, bridge, admin, instance_id, cursor):
    socket = await admin.subscribe(after=2)
    feed_id = (await bridge.link_request())["id"]
    await bridge.feed(feed_id, {"type": "account.changed", "seq": 8})
    assert (await socket.event())["seq"] == 8
    await bridge.stop()
    assert await socket.event() == OFFLINE

    bridge.info["instance_id"] = instance_id
    await bridge.start()
    assert await bridge.link_request() == {"type": "subscribe", "id": feed_id, **cursor}
    await bridge.feed(feed_id, hello(8))
    assert await socket.event() == hello(8)


async def test_a_feed_outlives_a_reload(hass, entry, bridge, admin):
    socket = await admin.subscribe(after=4)
    request = await bridge.link_request()
    await hass.config_entries.async_reload(entry.entry_id)
    assert await socket.event() == OFFLINE
    assert await bridge.link_request() == request


async def test_the_panel_is_there_when_the_bridge_is_down_at_start(hass, entry, bridge, admin):
    await bridge.stop()
    assert await hass.config_entries.async_reload(entry.entry_id)
    assert "codex" in (await (await admin.socket()).command("get_panels"))["result"]
    socket = await admin.subscribe()
    assert await socket.event() == OFFLINE

    await bridge.start()
    await bridge.feed((await bridge.link_request())["id"], hello(0))
    assert await socket.event() == hello(0)


async def test_unknown_messages_are_ignored(entry, bridge, admin):
    socket = await admin.subscribe()
    feed_id = (await bridge.link_request())["id"]
    for text in ('{"type":"future"}', "[]", "{", '{"type":"feed","id":[],"frame":1}'):
        await bridge.socket.send_str(text)
    await bridge.socket.send_bytes(b"\0")
    await bridge.feed(feed_id + 1, hello(1))
    await bridge.feed(feed_id, hello(2))
    assert await socket.event() == hello(2)


async def test_a_burst_longer_than_home_assistants_queue_arrives_whole(entry, bridge, admin):
    socket = await admin.subscribe()
    feed_id = (await bridge.link_request())["id"]
    for seq in range(6000):
        await bridge.feed(feed_id, {"seq": seq})
    assert [(await socket.event())["seq"] for _ in range(6000)] == list(range(6000))


async def test_a_refused_link_asks_for_reauth(hass, entry, bridge):
    bridge.token = "changed"
    await bridge.socket.close()
    (flow,) = await until(lambda: open_flows(hass))
    assert flow["context"]["source"] == "reauth"
