#!/usr/bin/env bash
# Runs the fault schedule on every broker's cluster and both stores, a few pieces at
# once, and adds up their totals. docs/faults.md lists the variables.
set -euo pipefail
cd "$(dirname "$0")"
logs=$(realpath -m "${LOGS:-../../.cache/faults}")
mkdir -p "$logs"
go test -c -o "$logs/faults.test" .
if [ -z "${DLQ_TEST_BINARY:-}" ]; then
	export DLQ_TEST_BINARY=$logs/dlq
	go build -o "$DLQ_TEST_BINARY" ../../cmd/dlq
fi

piece() {
	local log=$logs/$1.$2.$3.log result=ok
	# With CI set, a broker that will not start is a failure and not a skip.
	CI=true DLQ_FAULTS=${DLQ_FAULTS:-full} DLQ_FAULTS_BROKER=$1 DLQ_FAULTS_STORE=$2 DLQ_FAULTS_SEED=$3 \
		"$logs/faults.test" -test.run '^TestCluster$' -test.v -test.timeout 20m >"$log" 2>&1 || result=FAILED
	echo "$result $1 $2 seed $3: $(grep -o 'totals: .*' "$log" || echo "see $log")"
}
export -f piece
export logs

for seed in ${SEEDS:-1 2}; do
	for store in ${STORES:-postgres sqlite}; do
		for broker in ${BROKERS:-kafka rabbitmq nats}; do
			echo "$broker $store $seed"
		done
	done
done | xargs -P "${AT_ONCE:-3}" -L 1 bash -c 'piece "$@"' piece | tee "$logs/pieces.txt"

grep -oE '[a-z_]+=[0-9]+' "$logs/pieces.txt" |
	awk -F= '!($1 in sum) { order[n++] = $1 } { sum[$1] += $2 }
		END { printf "in all:"; for (i = 0; i < n; i++) printf " %s=%d", order[i], sum[order[i]]; print "" }'
! grep -q '^FAILED' "$logs/pieces.txt"
