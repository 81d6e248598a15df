// The members of cost_weights. tools/fit_costs rewrites the numbers and keeps the rest.
// Times are in nanoseconds of one SM.

// Device memory (DRAM). A run is a stretch of contiguous bytes that a tile loads or stores.
double dram_byte = 0.03904;  // The time for a byte, at an H100's rate.
double load_run = 25.53;  // Bytes wasted by each run that is loaded.
double split_line = 10.83;  // The same, if a run starts inside a cache line.
double split_load = 2.81;  // The same, if a loaded run starts inside a sector.
double split_store = 46.01;  // The same, if a stored run does.

// Fractions that add to the DRAM time, as accesses reach it in less order.
double load_leg = 0.003513;  // For each load that a thread has in flight.
double load_table = 0.004348;  // For each table read of the first stage.
double disorder = 0.02169;  // For each 64 KiB of the tiles on an SM.
double part_sector = 0.03435;  // The same, if stores cover parts of sectors.
double warps_sector = 0.3246;  // For each byte of a sector that a warp's store leaves to another.
double groups_sector = 1.717;  // The same in a cluster, where the other is often in another group.
double groups_line = 0.2151;  // For each byte of a line that a warp's load skips, in a cluster.
double streamed = 0.08374;  // For accesses that are streamed.
double streamed_line = 0.053;  // The same, for each byte of a line that a warp skips.
double prefetched = 0.01645;  // For loads that were prefetched, in place of the first two.

// Transfers between an SM and L2: the time for each.
double l2_load_byte = 0.0008024;  // A byte of a sector that is loaded.
double l2_store_byte = 0.009771;  // A byte of a sector that is stored.
double prefetch_byte = 0.01405;  // A byte that is prefetched a sector at a time.
double one_stage_byte = 0.01094;  // A byte that a fused tile of one stage hands over.
double load_line = 0.5628;  // A cache line that a warp's load touches.
double store_line = 0.4511;  // A cache line that a warp's store touches.

// Cache capacity, as fractions.
double l2_usable = 1.208;  // Over L2, the data of which a later pass misses half.
double l1_for_tables = 0.1456;  // Of L1, what keeps tables.
double l2_for_prefetch = 0.8933;  // Of L2, what keeps prefetched tiles.
double tiles_in_flight = 0.5677;  // Of the resident tiles' data, what takes space in L2.
double fused_miss = 0.1736;  // Of what fused passes hand over, the least that misses L2.
double ring_write_back = 0.1085;  // Of what they store to a ring, what goes to DRAM as well.
double fused_table = 1.004;  // Of a fused pass's loads, the size of a long table that it reads.
double shared_table = 0.2695;  // The same if it is not fused, and a chunk's lines share the reads.

// Instruction issue: the time for one instruction of a warp, by kind.
double arithmetic = 0.05223;
double double_arithmetic = 0.07173;
double access = 0.03766;
double indexing = 0.1161;
double idle_warp = 0.9126;  // What a warp with no item costs, as a fraction of a busy one.
double long_code = 0.012;  // The slowdown of a kernel of 1000 instructions.

// The registers that a thread needs.
double data_register = 1.102;  // For each register of data.
double table_register = 0.2861;  // For each register of table entries.
double overlapped_item = 0.3216;  // The fraction that each further item in flight adds.
double copy_address = 1.719;  // For the address of each item in flight, in a copy.
double spare_registers = 22.38;  // For indices and temporaries.
double double_spare = 1.836;  // A factor on those, in double precision.
double filter_spare = 4.401;  // More of those, in a pass with a filter.
double spill = 0.002311;  // The time for the square of the registers that a thread lacks.
double spill_in_l2 = 1.23;  // What spills add to the L2 time, over what they add to the issue time.

// Shared memory and L1: the time for a byte, and for each further cycle of its bank conflicts.
double l1_byte = 0.002775;
double conflict_byte = 0.004739;

// The fractions that add to these times when shared memory leaves L1 at its smallest.
double crowded_l2 = 1.361;
double crowded_l1 = 0.3309;

// The latency of a group, from its start to its end.
double first_load = 944.5;  // The wait for its first loads.
double later_load = 293.8;  // The wait for each further set of loads.
double own_dram = 0.2213;  // The fraction of its DRAM time that it waits for.
double prefetched_load = 111.5;  // The wait for each set of loads that L2 holds already.
double table_wait = 13.14;  // The wait for a table read.
double edge_leg = 100.9;  // For each leg, the second visit to the edges of a half spectrum.
double serial = 13.56;  // A factor on the issue time of one warp.
double own_compute = 0.8004;  // The fraction of its issue and L1 time that it waits for.

// What never overlaps with other work.
double exposed_l2 = 0.05084;  // A fraction of the L2 time.
double fused_tile = 61.12;  // The time for a fused tile's counters.
double ticket = 785.6;  // The wait of a fused group for its ticket.

// Clusters.
double pulled_byte = 0.0468;  // The time for a byte that is loaded from another group.
double pushed_byte = 0.05442;  // The same for one that is stored.
double paired_pull = 1.15;  // A factor on the bytes that a paired stage pulls.
double pull_wait = 0.0173;  // What a pulled byte adds to a group's latency.
double push_wait = 0.02311;  // The same for a pushed one.
double middle_crossing = 1802;  // What the barrier before a push in the middle adds to it.
double lockstep = 1.273;  // A factor on the latency, as the groups wait for the slowest.
double cluster_spare = 8.026;  // More spare registers, for the addresses in other groups.
double unused_place = 0.8732;  // How much a place counts as lost if no whole cluster is left for it.
double waiting_place = 0.36;  // For each group, the SMs that wait until all of a cluster fits.

// The launch.
double tail = 0.2755;  // The fraction of a wave that is lost as the SMs run empty.
double uneven = 0.3246;  // How much it counts that some SMs get one tile more than others.
