package cpu

import (
	"cmp"
	"runtime"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A core holds as many blocks at once as a multiprocessor of the architecture would, if they wait for one another.

func occupancyCalls() abi.Calls {
	return abi.Calls{
		"cuOccupancyMaxActiveBlocksPerMultiprocessor": func(out *int32, k *kernel, threads int32, shared uint64) error {
			return occupancy(out, k, threads, shared, 0)
		},
		"cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": occupancy,
		"cuOccupancyMaxPotentialBlockSize": func(blocks, threads *int32, k *kernel, sharedFor uintptr, shared uint64, limit int32) error {
			return bestBlock(blocks, threads, k, sharedFor, shared, limit, 0)
		},
		"cuOccupancyMaxPotentialBlockSizeWithFlags": bestBlock,
		"cuOccupancyAvailableDynamicSMemPerBlock": func(out *uint64, k *kernel, blocks, threads int32) error {
			if blocks <= 0 || threads <= 0 || k.resident(uint64(threads), 0) < uint64(blocks) {
				return cu.InvalidValue
			}
			return give(out, min(arch.shared<<10/uint64(blocks)-arch.reserved()-uint64(k.info.static_shared), uint64(k.maxDynamicShared)))
		},
		"cuOccupancyMaxPotentialClusterSize": func(out *int32, k *kernel, _ *cu.LaunchConfig) error {
			return give(out, int32(cmp.Or(k.cluster.Count(), k.maxCluster())))
		},
		"cuOccupancyMaxActiveClusters": func(out *int32, k *kernel, c *cu.LaunchConfig) error {
			l := launch{kernel: k, grid: c.Grid, block: c.Block, shared: c.Shared}
			err := cmp.Or(l.setAttributes(c.AttributeList()), l.checkCluster())
			if err != nil || l.cluster.Count() == 0 {
				return cmp.Or[error](err, cu.InvalidClusterSize)
			}
			return give(out, int32(l.capacity()/l.cluster.Count()))
		},
	}
}

// resident returns how many such blocks a core holds.
func (k *kernel) resident(threads, shared uint64) uint64 {
	if threads == 0 || threads > k.maxThreads() || shared > uint64(k.maxDynamicShared) {
		return 0
	}
	warps := (threads + warpSize - 1) / warpSize
	return min(arch.residentMax, arch.residentThreads/warpSize/warps, arch.shared<<10/max(shared+uint64(k.info.static_shared)+arch.reserved(), 1))
}

// capacity returns how many blocks the device holds. A cluster is on one core, however large it is.
func (l *launch) capacity() uint64 {
	blocks, cluster := l.kernel.resident(l.block.Count(), uint64(l.shared)), max(l.cluster.Count(), 1)
	return max(blocks/cluster, min(blocks, 1)) * cluster * uint64(runtime.NumCPU())
}

func (k *kernel) maxCluster() uint64 {
	switch {
	case arch.sm < firstWithClusters:
		return 1
	case k.largeClusters:
		return 16
	}
	return 8
}

func occupancy(out *int32, k *kernel, threads int32, shared uint64, flags uint32) error {
	return set(out, int32(k.resident(uint64(threads), shared)), threads > 0 && flags <= 1)
}

// bestBlock finds the largest that gives a core the most threads.
func bestBlock(blocks, threads *int32, k *kernel, sharedFor uintptr, shared uint64, limit int32, flags uint32) error {
	if limit < 0 || flags > 1 {
		return cu.InvalidValue
	}
	*blocks, *threads = 0, 0
	var most uint64
	for size := min(cmp.Or(uint64(limit), maxThreads), k.maxThreads()); size > 0; size = (size - 1) / warpSize * warpSize {
		if sharedFor != 0 {
			unlocked(func() { shared = uint64(libc.Call(sharedFor, uintptr(size))) })
		}
		if n := k.resident(size, shared); n*size > most {
			most, *blocks, *threads = n*size, int32(n)*int32(runtime.NumCPU()), int32(size)
		}
	}
	return nil
}
