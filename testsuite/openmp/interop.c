// An interop object has a stream of CUDA's driver API, in order with the tasks that its construct depends on.
//
// REQUIRES: openmp, cuda
// RUN: %openmp -I%cuda/targets/x86_64-linux/include %s -L%cuda/targets/x86_64-linux/lib/stubs -lcuda -o %t && %t | FileCheck %s --match-full-lines
#include <cuda.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int device = omp_get_default_device(), code, *numbers = omp_target_alloc(2 * sizeof(int), device), back[2];
  omp_interop_t object = omp_interop_none;
  // CHECK: the object is omp_interop_none
  omp_get_interop_int(object, omp_ipr_device_num, &code), puts(omp_get_interop_rc_desc(object, code));

#pragma omp target is_device_ptr(numbers) nowait depend(out : numbers)
  numbers[0] = numbers[1] = 5;
#pragma omp interop init(targetsync : object) depend(inout : numbers)
  // CHECK-NEXT: cuda_driver, device 0, targetsync is a CUstream
  printf("%s, device %d, %s is a %s\n", omp_get_interop_str(object, omp_ipr_fr_name, NULL), (int)omp_get_interop_int(object, omp_ipr_device_num, NULL),
         omp_get_interop_name(object, omp_ipr_targetsync), omp_get_interop_type_desc(object, omp_ipr_targetsync));
  // CHECK-NEXT: the property is a pointer
  omp_get_interop_int(object, omp_ipr_targetsync, &code), puts(omp_get_interop_rc_desc(object, code));
  // CHECK-NEXT: there is no such property
  omp_get_interop_ptr(object, (omp_interop_property_t)-10, &code), puts(omp_get_interop_rc_desc(object, code));

  if (cuCtxSetCurrent(omp_get_interop_ptr(object, omp_ipr_device_context, NULL)) ||
      cuMemsetD32Async((CUdeviceptr)numbers, 7, 1, omp_get_interop_ptr(object, omp_ipr_targetsync, NULL)))
    return 1;
#pragma omp interop destroy(object)
  omp_target_memcpy(back, numbers, sizeof back, 0, 0, omp_get_initial_device(), device);
  // CHECK-NEXT: 7 5, destroyed 1
  printf("%d %d, destroyed %d\n", back[0], back[1], object == omp_interop_none);

#pragma omp interop init(target : object)
  // CHECK-NEXT: the property has no value
  omp_get_interop_ptr(object, omp_ipr_targetsync, &code), puts(omp_get_interop_rc_desc(object, code));
#pragma omp interop destroy(object)
}
