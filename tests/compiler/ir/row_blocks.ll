; RUN: CHECK --pass=row-blocks --rows=2

; A block that nothing reaches is not copied, so no phi of the copy may name it.
; CHECK-LABEL: define void @dead_block.rows
; CHECK-NOT: %dead
; CHECK: phi i32 [ 0, %start ], [ %next, %loop ]{{$}}
; CHECK-NOT: %dead
define void @dead_block(ptr %in, ptr %out, i32 %count, ptr %a, i64 %b, ptr %item_memory, i64 %c, i32 %lane, i32 %along,
                        i32 %across) {
start:
  br label %loop
dead:
  br label %loop
loop:
  %step = phi i32 [ 0, %start ], [ %next, %loop ], [ 7, %dead ]
  %shared = load i32, ptr %in
  %own = getelementptr i32, ptr %out, i32 %across
  store i32 %shared, ptr %own
  %next = add i32 %step, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}
