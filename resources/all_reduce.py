"""Times all-reduce with PyTorch, checks the sums, and prints as nccl-tests does."""
import datetime
import importlib
import os
import socket
import sys
import time

try:
    torch = importlib.import_module("torch")
except ImportError as error:
    sys.exit(f"weft all-reduce: found neither all_reduce_perf nor PyTorch: {error}")
dist = torch.distributed
backend = os.environ.get("WEFT_BACKEND", "nccl")
rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
device, gpu, model, largest = "cpu", 0, "CPU", 1 << 22
if backend == "nccl":
    if not torch.cuda.is_available():
        sys.exit(f"weft all-reduce: PyTorch sees no GPU on {socket.gethostname()}")
    gpu = int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count()
    torch.cuda.set_device(gpu)
    device, model, largest = "cuda", torch.cuda.get_device_name(gpu), 1 << 31


def say(line: str) -> None:
    if rank == 0:
        os.write(1, f"{line}\n".encode())


def total(value: int) -> int:
    """The sum over all ranks. It also waits for them, and for the GPU."""
    cell = torch.tensor([value], device=device)
    dist.all_reduce(cell)
    return int(cell.item())


def list_ranks() -> None:
    host = socket.gethostname().split(".")[0]
    own = f"Pid {os.getpid()} on {host} device {gpu} [{device}] {model}".encode()
    table = torch.zeros(ranks, 256, dtype=torch.int32, device=device)
    table[rank, :len(own)] = torch.tensor(list(own))
    dist.all_reduce(table)
    for number, row in enumerate(table.tolist()):
        text = bytes(cell % 256 for cell in row if cell).decode(errors="replace")
        say(f"#  Rank {number:2} Group  0 {text}")


def wrong_sums(count: int) -> int:
    """Each element differs from its neighbours, and from that of the next rank."""
    ramp = torch.arange(min(count, 256), dtype=torch.float32, device=device)
    data = (ramp + rank % 8 + 1).repeat(count // len(ramp), 1)
    dist.all_reduce(data)
    right = ramp * ranks + sum(other % 8 + 1 for other in range(ranks))
    return sum(int((part != right).sum()) for part in data.split(1 << 16))


def seconds_each(count: int, repeats: int) -> float:
    data = torch.zeros(count, device=device)
    total(0)
    start = time.perf_counter()
    for _ in range(repeats):
        dist.all_reduce(data)
    data[0].item()  # waits for the GPU
    return total(int((time.perf_counter() - start) * 1e9)) / 1e9 / ranks / repeats


dist.init_process_group(backend, timeout=datetime.timedelta(minutes=10))
say(f"# All-reduce by PyTorch {torch.__version__} on {backend}, for want of nccl-tests")
say("# Collective test starting: all_reduce_perf")
say(f"# nThread 1 nGpus 1 minBytes 8 maxBytes {largest} step: 2(factor)")
list_ranks()
say("#       size      count   type  redop  root      time   algbw   busbw  #wrong")
own_wrong, all_wrong, speeds = 0, 0, []
for size in (1 << power for power in range(3, largest.bit_length())):
    own_wrong += wrong_sums(size // 4)
    wrong = total(own_wrong) - all_wrong
    all_wrong += wrong
    seconds = seconds_each(size // 4, 20)
    speed = size / seconds / 1e9
    speeds.append(speed * 2 * (ranks - 1) / ranks)
    say(f"{size:12} {size // 4:10}  float    sum    -1 {seconds * 1e6:9.1f}"
        f" {speed:7.2f} {speeds[-1]:7.2f} {wrong:7}")
say(f"# Out of bounds values : {all_wrong} " + ("FAILED" if all_wrong else "OK"))
say(f"# Avg bus bandwidth    : {sum(speeds) / len(speeds):.4f}")
total(0)  # the first rank to fail ends the others, so none ends before that is printed
dist.destroy_process_group()
sys.exit(1 if own_wrong or all_wrong else 0)
