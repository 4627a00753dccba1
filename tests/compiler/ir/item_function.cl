// RUN: GENERAL --after=simplify
// RUN: KNOWN --after=simplify --local-size=16,4 --known=1,100
// RUN: COLUMNS --after=simplify --axis=y

// GENERAL-DAG: add nuw nsw i32 %origin.x, %along
// GENERAL-DAG: %group_size.x, %n
// KNOWN: store i32 116,
// COLUMNS: add nuw nsw i32 %origin.x, %across
kernel void k(global int* a, int n) { a[get_global_id(0)] = get_local_size(0) + n; }
