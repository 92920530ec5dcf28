"""A Celery worker that tries a task three times and then rejects it.

Each line of its input is sent as a task. It fails an order as often as $FAILURES says.
"""

import itertools
import os
import sys
import threading

from celery import Celery, Task
from celery.exceptions import Reject
from kombu import Exchange, Queue

QUEUE = os.environ["QUEUE"]
FAILURES = int(os.environ["FAILURES"])

app = Celery(broker=os.environ["BROKER"])
app.conf.update(
    task_queues=[Queue(QUEUE, Exchange("amq.topic", type="topic"), routing_key="task.bill", no_declare=True)],
    task_default_queue=QUEUE,
    task_acks_late=True,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
)
calls = itertools.count()


@app.task(name="bill", bind=True, max_retries=2)
def bill(task: Task, body: str) -> None:
    """Handle one order."""
    if body == "order" and next(calls) < FAILURES:
        print("FAILED", body, task.request.id, flush=True)
        if task.request.retries < task.max_retries:
            raise task.retry(countdown=0)
        raise Reject("no discount SPRING26", requeue=False)
    print("HANDLED", body, task.request.id, flush=True)


def send_input() -> None:
    """Send a task for each line."""
    for line in sys.stdin:
        body = line.strip()
        bill.apply_async([body], task_id=f"{body}-1")


if __name__ == "__main__":
    threading.Thread(target=send_input, daemon=True).start()
    app.worker_main(["worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"])
