#!/bin/sh
exec "${0%/*}/../translate" "${0##*/}" "$@"
