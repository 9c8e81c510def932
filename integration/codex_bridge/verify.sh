#!/usr/bin/env bash
# Checks an installation through Home Assistant, as docs/guide/unverified.md describes.
# It ships with the integration so that it is already on the machine, and needs only what the Terminal App has.
# The report holds codes and never messages, which can name files, servers and people.
set -uo pipefail

PROMPT='This is a test of your shell. Run exactly this command, once, then answer "Done": uname -srm'
# Without the home and the notes, so that OpenAI learns nothing of either.
CHAT='{"mode": "auto", "tool_policy": {"profile": "minimal", "allow": ["shell"], "deny": ["memory"]}}'
TURN_SECONDS=300

reply='' code='' chat='' turn='' failed=0

quit() {
  echo "$1" >&2
  exit 2
}

report() {
  printf '%s  %-13s %s\n' "$@"
  [[ $1 != FAIL ]] || failed=1
}

field() { jq -r "$@" <<<"$reply"; }

# Sets `reply`, or fails and sets `code`. The token goes in on standard input, since others can read arguments.
call() {
  local body=()
  [[ -z ${3:-} ]] || body=(--header 'Content-Type: application/json' --data "$3")
  reply=$(curl --silent --max-time 180 --noproxy '*' --request "$1" --header @- "${body[@]}" \
    --write-out '\n%{http_code}' --url "$address/api/codex_bridge/v1/$2" <<<"Authorization: Bearer $token")
  local status=${reply##*$'\n'}
  reply=${reply%$'\n'*}
  [[ $status != 2?? ]] || return 0
  code=$(field -e '.error.code' 2>/dev/null) && [[ $code ]] || code=http_$status
  return 1
}

check_health() {
  if call GET health; then
    echo "Codex Bridge $(field .version), $(date -u +%F)"
    [[ $(field .scripted) == false ]] || report WARN Service 'scripted, not OpenAI'
    code=$(field .status)
  fi
  case $code in
    ready) report PASS Health ready ;;
    http_000) quit 'Nothing answered at that address, or its certificate is not trusted.' ;;
    http_401) quit "Home Assistant refused the token. It must be an administrator's." ;;
    http_404) quit 'The Codex Bridge integration is not set up at that address.' ;;
    *) report FAIL Health "$code" && return 1 ;;
  esac
}

check_checkup() {
  call GET checkup || { report FAIL Checkup "$code" && return; }
  if [[ $(field '.checks[] | select(.id == "sandbox").status') == pass ]]; then
    report PASS 'Sandbox proof' 'no test command got out'
  else
    report FAIL 'Sandbox proof' sandbox_unavailable
  fi
  report INFO Checkup "$(field '"\([.checks[] | select(.status == "pass")] | length) of \(.checks | length) passed"')"
  local status id
  while read -r status id; do
    report "${status^^}" Checkup "$id"
  done < <(field '.checks[] | select(.status != "pass") | "\(.status) \(.id)"')
}

check_workers() {
  call GET workers || { report FAIL Workers "$code" && return; }
  # In the App, every proof also requires its enforced label.
  if [[ $(field .label_checked) == true ]]; then
    report INFO AppArmor 'part of each proof'
  else
    report SKIP AppArmor 'not the App'
  fi
  local kind verdict
  for kind in stdio browser; do
    verdict=$(field --arg kind $kind '.blocked as $blocked | .kinds[] | select(.name == $kind) | (.problem // $blocked).code')
    case $verdict in
      '') report SKIP Worker "$kind is switched off" ;;
      null) report PASS Worker "$kind is proven" ;;
      *) report FAIL Worker "$kind: $verdict" ;;
    esac
  done
}

# Leaves the turn in `reply`, once it has ended or asks for a person.
await_turn() {
  local deadline=$((SECONDS + $1))
  while call GET "turns/$turn"; do
    [[ $(field .status) =~ ^(queued|running)$ ]] || return 0
    code=time_limit
    ((SECONDS < deadline)) || break
    sleep 0.5
  done
  return 1
}

check_turn() {
  call POST chats "$CHAT" && chat=$(field .id) &&
    call POST "chats/$chat/turns" "$(jq -n --arg text "$PROMPT" '{$text}')" && turn=$(field .id) &&
    await_turn $TURN_SECONDS || { report FAIL Turn "$code" && return 1; }
  [[ $(field .status) == completed ]] || { report FAIL Turn "$(field '.error.code // .status')" && return 1; }
  report PASS Turn "$(field 'def ms: (.[:19] + "Z" | fromdate) * 1000 + (.[20:23] | tonumber);
    "completed in \((.ended_at | ms) - (.created_at | ms)) ms"')"
}

# Goes by the command's own output, as the model could make up an answer.
check_command() {
  call GET "chats/$chat/items" || { report FAIL Command "$code" && return; }
  local item
  for item in $(field '.items[] | select(.kind == "command" and .exit_code == 0).id'); do
    call GET "items/$item/output" && [[ $(field .output) =~ Linux\ ([0-9]+\.[0-9]+)[^\ ]*\ (x86_64|aarch64) ]] || continue
    report PASS Command 'ran in the sandbox'
    report PASS Architecture "${BASH_REMATCH[2]}, Linux ${BASH_REMATCH[1]}"
    return
  done
  report FAIL Command 'Codex did not run it, or it failed'
}

finish() {
  local status=$?
  if [[ $chat ]]; then
    [[ -z $turn ]] || { call POST "turns/$turn/stop" && await_turn 30; }
    if call DELETE "chats/$chat"; then
      report PASS Clean-up 'the test chat is deleted'
    else
      report FAIL Clean-up "$code: delete the test chat in the panel"
    fi
  fi
  exit $((status > 1 ? status : failed))
}

[[ $# == 1 && $1 =~ ^https?://[^/@?#]+/?$ ]] || quit "Usage: bash verify.sh ADDRESS-OF-HOME-ASSISTANT, such as http://homeassistant:8123"
address=${1%/}
hash curl jq || quit 'This needs curl and jq.'
read -rsp "An administrator's long-lived access token (not shown): " token
[[ ! -t 0 ]] || echo >&2
token=${token%$'\r'}
[[ $token =~ ^[A-Za-z0-9._-]+$ ]] || quit 'That is not a token. Make one in your profile, under Security.'

trap finish EXIT
trap 'exit 130' INT TERM HUP
check_health || exit
check_checkup
check_workers
check_turn && check_command
