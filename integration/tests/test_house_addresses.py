import ifaddr
from support import DOMAIN, add_entry, until


async def test_global_addresses_are_reported_and_followed_with_the_home_closed(hass, bridge, monkeypatch):
    private = [ifaddr.IP("192.168.1.5", 24, "eth0"), ifaddr.IP(("fe80::1", 0, 2), 64, "eth0")]
    ips = [*private, ifaddr.IP("81.2.69.142", 29, "eth0"), ifaddr.IP(("2a02:8070:1:2::5", 0, 0), 64, "eth0")]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [ifaddr.Adapter("eth0", "eth0", ips)])
    monkeypatch.setattr(f"custom_components.{DOMAIN}.house_addresses._CHECK_SECONDS", 0.01)
    await add_entry(hass, bridge.url, bridge.token, {"access": "off"})
    assert await until(lambda: bridge.house_addresses) == ["2a02:8070:1:2::5/64", "81.2.69.142/29"]
    assert bridge.home["status"]["access"] == "off"

    ips[2:] = [ifaddr.IP(("2a02:8070:7:7::5", 0, 0), 64, "eth0")]
    await until(lambda: bridge.house_addresses == ["2a02:8070:7:7::5/64"])


async def test_the_hosts_of_its_own_urls_are_reported_and_followed(hass, bridge, monkeypatch):
    monkeypatch.setattr(f"custom_components.{DOMAIN}.house_addresses._CHECK_SECONDS", 0.01)
    await hass.config.async_update(internal_url="http://[fd12::5]:8123", external_url="https://Mühle.Example.com./")
    await add_entry(hass, bridge.url, bridge.token, {"access": "off"})
    assert await until(lambda: bridge.house_hosts) == ["fd12::5", "xn--mhle-0ra.example.com"]

    await hass.config.async_update(internal_url=None, external_url="https://new.example.com:8123")
    await until(lambda: bridge.house_hosts == ["new.example.com"])
