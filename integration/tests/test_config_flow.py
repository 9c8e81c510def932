import json
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support import API, DOMAIN, open_flows, until

TEXTS = json.loads((Path(__file__).parents[1] / DOMAIN / "translations/en.json").read_text())["config"]


def errors_of(form):
    assert set(form["errors"].values()) <= set(TEXTS["error"])
    return form["errors"]


def self_signed(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=bridge")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    certificate = builder.sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "tls.pem").write_bytes(private + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "tls.pem")
    return context, certificate.fingerprint(hashes.SHA256())


@pytest.mark.parametrize("address", ["http://127.0.0.1:{}", " HTTP://127.0.0.1:{}/ ", "127.0.0.1:{}"])
async def test_pasted_values_give_a_clean_entry(hass, bridge, admin, address):
    await admin.finish(await admin.start_flow(), url=address.format(bridge.port), token=f"\ufeff{bridge.token}\r\n")
    (entry,) = hass.config_entries.async_entries(DOMAIN)
    assert (entry.unique_id, entry.data) == ("first", {"url": bridge.url, "token": bridge.token})


@pytest.mark.parametrize(
    ("change", "errors"),
    [
        *(
            ({"url": url}, {"url": "invalid_url"})
            for url in ("", "ftp://127.0.0.1", "http://", "http://a:b@127.0.0.1", "127.0.0.1:99999", "127.0.0.1/a b")
        ),
        *(({"token": token}, {"token": "invalid_token"}) for token in (" ", "a\nb", "é")),
        ({"fingerprint": "ab" * 32}, {"fingerprint": "invalid_fingerprint"}),
        ({"token": "wrong"}, {"base": "bridge_token_refused"}),
    ],
)
async def test_a_mistake_is_named_and_can_be_corrected(bridge, admin, change, errors):
    right = {"url": bridge.url, "token": bridge.token}
    form = await admin.submit(await admin.start_flow(), **(right | change))
    assert errors_of(form) == errors
    assert (await admin.finish(form, **right))["type"] == "create_entry"


@pytest.mark.parametrize(
    ("change", "error"),
    [({"api": {"min": 3, "max": 4}}, "integration_outdated"), ({"api": "other"}, "bridge_unreachable")],
)
async def test_something_else_answers(bridge, admin, change, error):
    right, bridge.info = bridge.info, bridge.info | change
    form = await admin.submit(await admin.start_flow(), url=bridge.url, token=bridge.token)
    assert errors_of(form) == {"base": error}
    bridge.info = right
    assert (await admin.finish(form, url=bridge.url, token=bridge.token))["type"] == "create_entry"


async def test_so_does_something_that_only_claims_to_send_json(bridge, admin):
    bridge.encode_info = lambda info: "<html>"
    form = await admin.submit(await admin.start_flow(), url=bridge.url, token=bridge.token)
    assert errors_of(form) == {"base": "bridge_unreachable"}
    bridge.encode_info = json.dumps
    assert (await admin.finish(form, url=bridge.url, token=bridge.token))["type"] == "create_entry"


async def test_a_self_signed_certificate_needs_its_fingerprint(bridge, admin, tmp_path):
    context, fingerprint = self_signed(tmp_path)
    await bridge.stop()
    await bridge.start(context)
    fields = {"url": f"https://127.0.0.1:{bridge.port}", "token": bridge.token}
    form = await admin.start_flow()
    for guess in ("", "ab" * 32):
        assert errors_of(await admin.submit(form, **fields, fingerprint=guess)) == {
            "base": "bridge_certificate_untrusted"
        }
    await admin.finish(form, **fields, fingerprint=f"sha256 Fingerprint={fingerprint.hex(':').upper()}")
    await bridge.linked()
    assert (await admin.request("GET", f"{API}/health")).status == 200


async def test_there_is_one_bridge_even_with_two_forms_open(hass, bridge, admin):
    forms = [await admin.start_flow(), await admin.start_flow()]
    await admin.finish(forms[0], url=bridge.url, token=bridge.token)
    assert (await admin.submit(forms[1], url=bridge.url, token=bridge.token))["reason"] == "already_configured"
    assert len(hass.config_entries.async_entries(DOMAIN)) == 1


async def test_reauth_replaces_the_token(hass, entry, bridge, admin):
    bridge.token = "changed"
    entry.async_start_reauth(hass)
    (form,) = await until(lambda: open_flows(hass))
    assert errors_of(await admin.submit(form, token="wrong")) == {"base": "bridge_token_refused"}
    assert (await admin.submit(form, token="changed"))["reason"] == "reauth_successful"
    await hass.async_block_till_done()
    assert (await admin.request("GET", f"{API}/health")).status == 200


async def test_reconfigure_moves_to_another_bridge(hass, entry, bridge, admin):
    await bridge.stop()
    bridge.port, bridge.info["instance_id"] = 0, "second"
    await bridge.start()
    form = await admin.start_flow(entry)
    assert errors_of(await admin.submit(form, url=bridge.url, token="")) == {"token": "invalid_token"}
    assert (await admin.submit(form, url=bridge.url, token=bridge.token))["reason"] == "reconfigure_successful"
    await bridge.linked()
    assert (entry.unique_id, entry.data["url"]) == ("second", bridge.url)
