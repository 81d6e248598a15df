! Each way that the module passes an argument: structs, lists, text, handles, and what is left out.
program fortran_module
  use tilefft
  implicit none
  integer(c_size_t), target :: shape_in(2) = [2, 4], shape_out(2)
  integer(c_int), target :: axes(1) = [-1]
  real(c_float), target :: columns(4, 2) = reshape([1, 2, 3, 4, 1, 1, 1, 1], [4, 2])
  complex(c_float), target :: bins(3, 2)
  type(c_ptr), target :: queue, done
  type(tilefft_array_transform) :: transform
  type(tilefft_array) :: in, out
  type(tilefft_plan_cache_info) :: cache
  character(16) :: text
  integer(c_size_t) :: length
  integer(c_int64_t) :: units

  call check(tilefft_queue_create('cpu' // c_null_char, queue))
  call check(tilefft_queue_device(queue, text, len(text, c_size_t), length))
  if (text(:length) /= 'cpu') error stop 'text'
  call check(tilefft_device_number(query='compute_units' // c_null_char, number=units))
  if (units < 1) error stop 'the best device'

  transform = tilefft_array_transform(domain=TILEFFT_REAL, axis_count=1, axes=c_loc(axes))
  call check(tilefft_output_shape(transform, 2_c_size_t, shape_in, shape_out))
  if (any(shape_out /= [2, 3])) error stop 'lists'
  in = tilefft_array(c_loc(columns), scalar_type=TILEFFT_FLOAT32, rank=2, shape=c_loc(shape_in))
  out = tilefft_array(c_loc(bins), scalar_type=TILEFFT_FLOAT32, is_complex=1, rank=2, &
                      shape=c_loc(shape_out))
  call check(tilefft_transform_array(queue, transform, in, out))
  bins = 0
  call check(tilefft_transform_array(queue, transform, in, out, &
                                     tilefft_call_options(done=c_loc(done))))
  call check(tilefft_event_wait(done))
  if (any(abs(bins(:, 1) - [(10, 0), (-2, 2), (-2, 0)]) > 1e-5)) error stop 'the first column'
  if (any(abs(bins(:, 2) - [4, 0, 0]) > 1e-5)) error stop 'the second column'
  call check(tilefft_get_plan_cache_info(cache))
  if (cache%hits /= 1 .or. cache%plans /= 1) error stop 'a struct as a result'

  if (tilefft_string(tilefft_last_error()) /= '') error stop 'no failure'
  if (tilefft_event_wait(c_null_ptr) /= TILEFFT_INVALID_CONFIGURATION) error stop 'a status'
  if (tilefft_string(tilefft_last_error()) /= 'the event is null') error stop 'a message'
  call tilefft_event_destroy(done)
  call tilefft_queue_destroy(queue)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= TILEFFT_SUCCESS) error stop tilefft_string(tilefft_last_error())
  end subroutine
end program
