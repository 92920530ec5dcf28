package io.github.dlqgateway;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.BadRequest;
import io.github.dlqgateway.v1.MessageServiceProto.Verdict;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.List;
import java.util.function.Supplier;

/** A call, or one item of a batch, that the gateway refused or never answered. */
public final class GatewayException extends StatusRuntimeException {
    private static final long serialVersionUID = 1L;

    private GatewayException(StatusRuntimeException failure) {
        super(failure.getStatus(), failure.getTrailers());
    }

    /** Reads the failure of a call on a stub. */
    public static GatewayException of(StatusRuntimeException failure) {
        return failure instanceof GatewayException typed ? typed : new GatewayException(failure);
    }

    /** Returns the verdict, or throws if that item of the batch failed. */
    public static Verdict check(Verdict verdict) {
        if (verdict.getStatus().getCode() != Status.Code.OK.value()) {
            throw of(StatusProto.toStatusRuntimeException(verdict.getStatus()));
        }
        return verdict;
    }

    static <T> T calling(Supplier<T> call) {
        try {
            return call.get();
        } catch (StatusRuntimeException e) {
            throw of(e);
        }
    }

    public Status.Code code() {
        return getStatus().getCode();
    }

    /** Says whether the same call can succeed later. The failed call may still have taken effect. */
    public boolean isTransient() {
        return switch (code()) {
            case UNAVAILABLE, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED, INTERNAL, UNKNOWN -> true;
            default -> false;
        };
    }

    /** Returns the fields that made the request invalid, in their JSON spelling. */
    public List<BadRequest.FieldViolation> violations() {
        for (Any detail : StatusProto.fromStatusAndTrailers(getStatus(), getTrailers()).getDetailsList()) {
            if (detail.is(BadRequest.class)) {
                try {
                    return detail.unpack(BadRequest.class).getFieldViolationsList();
                } catch (InvalidProtocolBufferException e) {
                    throw new IllegalStateException("the gateway's error has damaged details", e);
                }
            }
        }
        return List.of();
    }
}
