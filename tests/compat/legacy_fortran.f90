! Uses FFTW's legacy interface as an old program does. test_fftw.py compares all the planners.
program legacy_fortran
  implicit none
  include 'fftw3.f'
  integer, parameter :: nx = 6, ny = 5
  integer(8) :: plan
  integer :: status, threads
  real(8) :: image(nx, ny), adds, products, fused, cost
  complex(8) :: bins(nx / 2 + 1, ny)
  complex :: line(4) = [1, 2, 3, 4]
  external :: write_letter, read_letter

  call dfftw_init_threads(status)
  call dfftw_plan_with_nthreads(2)
  call dfftw_planner_nthreads(threads)
  if (status == 0 .or. threads /= 2) error stop 'threads'

  ! The first index is the fastest, and the one that is halved.
  call dfftw_set_timelimit(1d0)
  call dfftw_plan_dft_r2c_2d(plan, nx, ny, image, bins, FFTW_ESTIMATE)
  image = 0
  image(:, 1) = 1
  call dfftw_execute_dft_r2c(plan, image, bins)
  if (any(abs(bins(1, :) - nx) > 1d-12) .or. any(abs(bins(2:, :)) > 1d-12)) error stop 'real'
  call dfftw_flops(plan, adds, products, fused)
  call dfftw_estimate_cost(cost, plan)
  if (adds <= 0 .or. cost <= 0) error stop 'costs'
  call dfftw_cost(cost, plan)
  call dfftw_print_plan(plan)
  call dfftw_destroy_plan(plan)

  call sfftw_plan_dft_1d(plan, 4, line, line, FFTW_FORWARD, FFTW_ESTIMATE)
  call sfftw_execute_dft(plan, line, line)
  if (any(abs(line - [(10, 0), (-2, 2), (-2, 0), (-2, -2)]) > 1e-5)) error stop 'complex'
  call sfftw_destroy_plan(plan)

  ! The first run, on FFTW, leaves its wisdom. The second must read it, and export it again.
  open(10, file='wisdom', access='stream')
  call dfftw_import_wisdom(status, read_letter, 10)
  if ((status /= 0) .neqv. (bytes_of(10) > 0)) error stop 'import'
  if (status == 0) then
    rewind(10)
    call dfftw_export_wisdom(write_letter, 10)
  else
    open(11, status='scratch', access='stream')
    call dfftw_export_wisdom(write_letter, 11)
    if (bytes_of(11) /= bytes_of(10)) error stop 'export'
  end if
  call dfftw_forget_wisdom()
  call dfftw_cleanup_threads()

contains

  integer function bytes_of(unit)
    integer, intent(in) :: unit
    flush(unit)
    inquire(unit, size=bytes_of)
  end function
end program

subroutine write_letter(letter, unit)
  character, intent(in) :: letter
  integer, intent(in) :: unit
  write(unit) letter
end subroutine

subroutine read_letter(code, unit)
  integer, intent(out) :: code
  integer, intent(in) :: unit
  character :: letter
  read(unit, iostat=code) letter
  code = merge(ichar(letter), -1, code == 0)
end subroutine
