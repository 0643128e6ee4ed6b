#!/usr/bin/env bash
# Two invented chats become a wiki, which answers, takes a correction and answers anew.
set -euo pipefail
examples=$(dirname "$0")
wiki=${1:?usage: demo.sh NEW_FOLDER}

# The demo needs no key, and leaves your own memory alone.
unset WIKIMEM_MODEL
export WIKIMEM_HOME="$wiki/.home" GIT_PAGER=cat

run() {
  printf '\n$'
  for word in "$@"; do
    case $word in *" "*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
  done
  printf '\n'
  "$@"
}

run wikimem init "$wiki"
run wikimem -C "$wiki" ingest "$examples/platform.jsonl" --team platform
run wikimem -C "$wiki" ingest "$examples/결제.jsonl" --team 결제
run git -C "$wiki" -c core.quotePath=false log --patch --reverse --format='%n%h %s' -2
run wikimem -C "$wiki" ask "환불은 얼마부터 팀장 승인이 필요해요?"
run wikimem -C "$wiki" ask "When do we release to production?"
run wikimem -C "$wiki" --user Emeka remember "Production releases now go out on Thursdays." --team platform
run git -C "$wiki" show --format='%h %s'
run wikimem -C "$wiki" ask "When do we release to production?"
