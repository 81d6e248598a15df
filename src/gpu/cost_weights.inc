// Device memory: a byte, and the bytes that each contiguous run wastes.
double memory_byte = 0.03718;
double load_run = 18.86;
double split_line = 14.76;
double split_load = 12.09;
double split_store = 36.76;
// What each leg and table entry of a first stage, and stores of parts of sectors, add to that.
double load_leg = 0.003193;
double load_table = 0.003717;
double part_sector = 0.02586;
double late_sector = 0.02511;
// The cache: a byte, a line, and the share of it that holds data or tables for later.
double cache_byte = 0.009206;
double stored_byte = 0.008833;
double prefetch_byte = 0.02319;
double one_stage_byte = 0.0117;
double load_line = 0.1524;
double store_line = 1.315;
double cache_room = 0.6163;
double table_room = 0.5268;
double fused_miss = 0.07445;
// Instructions, for a set of threads in lockstep.
double arithmetic = 0.08326;
double double_arithmetic = 0.1517;
double access = 0.1524;
double indexing = 0.318;
double idle_threads = 0.3476;
double long_code = 0.02328;
// The registers that a thread needs, and the cost of each that it lacks.
double data_register = 0.9779;
double table_register = 0.5771;
double held_round = 0.06911;
double copy_round = 2.935;
double spare_registers = 23.54;
double double_spare = 2.087;
double filter_spare = 11.13;
double spill = 0.03942;
// Local memory, and what it leaves of the first-level cache.
double local_byte = 0.003226;
double conflict_byte = 0.006312;
double crowded_transfer = 0.706;
double crowded_local = 0.2568;
double crowded_memory = 0.1529;
// The life of a group that runs alone.
double latency = 1181;
double more_trips = 839.1;
double own_memory = 0.317;
double fused_latency = 101.4;
double table_wait = 10.18;
double serial = 5.769;
double own_compute = 0.6095;
// What no overlap hides: a share of the other resources' time, and a fused tile's hand-over.
double transfer_drag = 0.1119;
double compute_drag = 0.02542;
double fused_tile = 98.2;
// The launch.
double tail = 0.2913;
double launch = 2387;
