; RUN: CHECK --pass=shapes

; CHECK-LABEL: @taking_a_lock_waits
; CHECK: cmpxchg {{.*}}, spin wait
define void @taking_a_lock_waits(ptr %lock) {
entry:
  br label %loop
loop:
  %try = cmpxchg ptr %lock, i32 0, i32 1 monotonic monotonic
  %taken = extractvalue { i32, i1 } %try, 1
  br i1 %taken, label %after, label %loop
after:
  ret void
}

; CHECK-LABEL: @a_retry_does_not
; CHECK-NOT: spin wait
define void @a_retry_does_not(ptr %sum, i32 %id) {
entry:
  br label %loop
loop:
  %old = load volatile i32, ptr %sum
  %new = mul i32 %old, %id
  %try = cmpxchg ptr %sum, i32 %old, i32 %new monotonic monotonic
  %done = extractvalue { i32, i1 } %try, 1
  br i1 %done, label %after, label %loop
after:
  ret void
}
