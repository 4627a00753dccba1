// RUN: WHOLE --width=8 --local-size=64
// RUN: RAGGED --width=8 --local-size=60

// WHOLE-LABEL: define void @weft.k(ptr %0, ptr align 128 %1, ptr align 128 %2, ptr %3)
// WHOLE: store <8 x i32>
// WHOLE-NOT: @llvm.masked.store
// RAGGED: @llvm.masked.store
kernel void k(global int* a) { a[get_global_id(0)] = get_group_id(0); }
