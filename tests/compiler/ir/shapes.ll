; RUN: CHECK --pass=shapes
; RUN: HUGE --pass=shapes --huge

; CHECK-LABEL: @arithmetic_keeps_strides
; HUGE-LABEL: @arithmetic_keeps_strides
define void @arithmetic_keeps_strides(ptr %a, i32 %id, i32 %n) {
  %twice = shl i32 %n, 1                          ; CHECK: %twice = {{.*}} ; uniform
  %three = mul i32 %id, 3                         ; CHECK: %three = {{.*}} ; stride 3
  %back = sub i32 %twice, %three                  ; CHECK: %back = {{.*}} ; stride -3
  %index = sext i32 %back to i64                  ; CHECK: %index = {{.*}} ; stride -3
                                                  ; HUGE: %index = {{.*}} ; varying
  %place = getelementptr float, ptr %a, i64 %index ; CHECK: %place = {{.*}} ; stride -12
  %value = load float, ptr %place                 ; CHECK: %value = {{.*}} ; varying
  %short = trunc i32 %id to i16                   ; CHECK: %short = {{.*}} ; stride 1
  %wrapped = zext i16 %short to i64               ; CHECK: %wrapped = {{.*}} ; varying
  %scaled = mul i32 %id, %n                       ; CHECK: %scaled = {{.*}} ; varying
  ret void
}

; CHECK-LABEL: @only_a_divergent_join_varies
define void @only_a_divergent_join_varies(i32 %id, i1 %flag) {
entry:
  br i1 %flag, label %first, label %agreed        ; CHECK: br i1 %flag{{.*}} ; uniform
first:
  br label %agreed
agreed:
  %same = phi i32 [ 1, %entry ], [ 2, %first ]    ; CHECK: %same = {{.*}} ; uniform
  %low = icmp slt i32 %id, 5
  br i1 %low, label %second, label %joined        ; CHECK: br i1 %low{{.*}} ; divergent
second:
  br label %joined
joined:
  %mixed = phi i32 [ 1, %agreed ], [ 2, %second ] ; CHECK: %mixed = {{.*}} ; varying
  ret void
}

; CHECK-LABEL: @a_counter_varies_once_lanes_have_left_at_different_times
define void @a_counter_varies_once_lanes_have_left_at_different_times(i32 %id) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ] ; CHECK: %count = {{.*}} ; uniform
  %next = add i32 %count, 1
  %more = icmp slt i32 %next, %id
  br i1 %more, label %loop, label %after
after:
  %last = phi i32 [ %next, %loop ]                ; CHECK: %last = {{.*}} ; varying
  ret void
}
