package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
)

// copier adds rows with a binary COPY. It encodes them itself, because pgx's CopyFrom
// looks up a codec for every value, which costs as much as the server's own work.
type copier struct {
	// columns has the []pgconn.FieldDescription of each "table (columns)".
	columns sync.Map
}

func (c *copier) copy(ctx context.Context, conn *sql.Conn, into string, values []any) error {
	return conn.Raw(func(driverConn any) error {
		server := driverConn.(*stdlib.Conn).Conn().PgConn()
		columns, err := c.describe(ctx, server, into)
		if err != nil {
			return err
		}
		const header = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
		_, err = server.CopyFrom(ctx, &copyData{columns: columns, values: values, unread: []byte(header)}, "COPY "+into+" FROM STDIN BINARY")
		return err
	})
}

func (c *copier) describe(ctx context.Context, server *pgconn.PgConn, into string) ([]pgconn.FieldDescription, error) {
	if known, ok := c.columns.Load(into); ok {
		return known.([]pgconn.FieldDescription), nil
	}
	table, columns, _ := strings.Cut(into, " ")
	description, err := server.Prepare(ctx, "", "SELECT "+strings.Trim(columns, "()")+" FROM "+table, nil)
	if err != nil {
		return nil, err
	}
	c.columns.Store(into, description.Fields)
	return description.Fields, nil
}

// copyData encodes rows as they are read, so the server works on some while the next are encoded.
type copyData struct {
	columns        []pgconn.FieldDescription
	values         []any
	buffer, unread []byte
}

func (d *copyData) Read(p []byte) (int, error) {
	if len(d.unread) == 0 {
		if len(d.values) == 0 {
			return 0, io.EOF
		}
		d.buffer = d.buffer[:0]
		for len(d.values) > 0 && len(d.buffer) < len(p)/2+1 {
			if err := d.encodeRow(); err != nil {
				return 0, err
			}
		}
		d.unread = d.buffer
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *copyData) encodeRow() error {
	const null = 1<<32 - 1
	order := binary.BigEndian
	out := order.AppendUint16(d.buffer, uint16(len(d.columns)))
	for i, column := range d.columns {
		switch value := d.values[i].(type) {
		case nil:
			out = order.AppendUint32(out, null)
		case int64:
			if column.DataTypeOID == pgtype.Int8OID {
				out = order.AppendUint64(order.AppendUint32(out, 8), uint64(value))
			} else if column.DataTypeOID == pgtype.Int4OID && value == int64(int32(value)) {
				out = order.AppendUint32(order.AppendUint32(out, 4), uint32(value))
			} else {
				return fmt.Errorf("%d does not fit the column %s", value, column.Name)
			}
		case []byte:
			if value == nil {
				out = order.AppendUint32(out, null)
			} else {
				out = append(order.AppendUint32(out, uint32(len(value))), value...)
			}
		case string:
			out = append(order.AppendUint32(out, uint32(len(value))), value...)
		default:
			// Rarer types take the slow way.
			encoded, err := pgtype.NewMap().Encode(column.DataTypeOID, pgtype.BinaryFormatCode, value, []byte{})
			if err != nil {
				return err
			}
			out = append(order.AppendUint32(out, uint32(len(encoded))), encoded...)
		}
	}
	d.buffer, d.values = out, d.values[len(d.columns):]
	return nil
}
